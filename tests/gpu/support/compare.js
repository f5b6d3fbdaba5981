import { expect } from "@jest/globals";

/** Each value is within `absolute + relative * |expected|`. NaNs and infinities must be equal. */
export function expectClose(actual, expected, { absolute = 0, relative = 0 }) {
  expect(actual.length).toBe(expected.length);
  const wrong = Array.from(expected, (value, index) => ({
    index,
    actual: actual[index],
    expected: value,
  })).filter(({ actual, expected }) =>
    Number.isFinite(expected)
      ? !(Math.abs(actual - expected) <= absolute + relative * Math.abs(expected))
      : !Object.is(actual, expected),
  );
  expect({ count: wrong.length, first: wrong.slice(0, 4) }).toEqual({ count: 0, first: [] });
}
