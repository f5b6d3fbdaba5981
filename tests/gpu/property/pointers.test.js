import { expect, test } from "@jest/globals";
import { expectClose } from "../support/compare.js";
import { dispatch } from "../support/harness.js";
import { seeded, times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { pointerProgram } from "./pointers.js";
import { property } from "./property.js";

property("pointers", pointerProgram, async ({ source, options, state, expected }) => {
  await dispatch(translate(source, options), state);
  state.buffers.forEach((bytes, index) => expectClose(bytes, expected[index], {}));
});

test("the programs include every kind of pointer use", () => {
  const sources = times(50, (index) => pointerProgram(seeded(index + 1)).source);
  const uses = [
    ...[
      /phi ptr/,
      /select i1 \S+ ptr/,
      /alloca \[4 x ptr/,
      /icmp eq ptr/,
      /ptrtoint/,
      /bitcast.*\*/,
    ],
    ...[/memcpy/, /memset/, /@helper\(.*%v/, /store <3 x float>.*align 4/, /i64 -\d{10}/],
  ];
  expect(uses.filter((use) => sources.filter((source) => use.test(source)).length < 3)).toEqual([]);
});
