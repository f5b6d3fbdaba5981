import { readFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { diagnostics, families, notInWgsl } from "../tools/coverage/notes.js";
import { coveragePage, pageUrl } from "../tools/coverage/page.js";
import { diagnosticCodes, intrinsics } from "../tools/coverage/tables.js";

test("docs/coverage.md is what `npm run docs:coverage` writes", () => {
  expect(readFileSync(pageUrl, "utf8")).toBe(coveragePage());
});

test("tools/coverage/notes.js explains exactly the codes that there are", () => {
  const explained = Object.values(diagnostics).flatMap((rows) => rows.map(([code]) => code));
  expect(new Set(explained)).toEqual(diagnosticCodes());
});

test("tools/coverage/notes.js names every family of intrinsics, and nothing that is not there", () => {
  const rows = intrinsics();
  expect(new Set(Object.keys(families))).toEqual(new Set(rows.map(({ family }) => family)));
  expect(rows.flatMap(({ id, family }) => [id, family])).toEqual(expect.arrayContaining(notInWgsl));
});
