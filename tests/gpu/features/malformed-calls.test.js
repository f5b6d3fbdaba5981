import { expect, test } from "@jest/globals";
import { readFileSync } from "node:fs";
import { device, kernel } from "../support/air.js";
import { translator } from "../support/translate.js";

const table = readFileSync(
  new URL("../../../native/src/air/intrinsics.def", import.meta.url),
  "utf8",
);
const stems = [...table.matchAll(/"(\w+)", (\d), (?:Float|Integer|Conversion)\)/g)].map(
  ([, stem, count]) => [stem, Number(count)],
);

/** The result's type, the first operand's, and that of the others. */
const signatures = [
  ["float", "float", "i32"],
  ["i32", "i32", "float"],
  ["float", "i1", "i1"],
  ["i1", "<2 x i1>", "i64"],
  ["half", "<3 x float>", "<2 x float>"],
  ["<8 x i3>", "<8 x i3>", "<5 x i3>"],
  ["<4 x float>", "i64", "ptr"],
  ["ptr", "<4 x half>", "ptr"],
  ["i32", "ptr", "ptr"],
  ["double", "double", "double"],
  ["i128", "i128", "i128"],
  ["float", "float", "<8 x float>"],
];

function outcome(name, count, [result, first, rest]) {
  const operands = [`${first} %first`, ...Array(count).fill(`${rest} %rest`)];
  const body = `%first = load ${first}, ptr addrspace(1) %data
    %rest = load ${rest}, ptr addrspace(1) %data
    %result = call ${result} @${name}(${operands.join(", ")})
    store ${result} %result, ptr addrspace(1) %data
    ret void`;
  const library = translator.open(kernel({ args: [device("data")], body }));
  try {
    library.translate("test");
    return "translated";
  } catch (error) {
    return error.diagnostics[0].code;
  } finally {
    library.close();
  }
}

test.each(stems)("%s with the wrong types is translated or refused", (stem, count) => {
  const name = `air.${stem}.${stem === "convert" ? "s.x.s.x.rtp.sat" : "s.unorm4x8"}`;
  const faults = signatures
    .map((signature) => [outcome(name, count, signature), ...signature])
    .filter(([code]) => code !== "translated" && !code.startsWith("unsupported-"));
  expect(faults).toEqual([]);
});
