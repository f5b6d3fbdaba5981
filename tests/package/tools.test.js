import { mkdirSync, writeFileSync } from "node:fs";
import { expect, test } from "@jest/globals";
import { workspace } from "./support/run.js";
import { crashingText, example, inCheckout, partlyRefused } from "./support/shaders.js";

const space = workspace();
const projects = { whole: example("sprite"), mixed: partlyRefused, broken: crashingText };
for (const [project, text] of Object.entries(projects)) {
  mkdirSync(space.path(project));
  writeFileSync(space.path(`${project}/shader.ll`), text);
}

const tool = (name, ...args) =>
  space.spawn(process.execPath, [inCheckout(`tests/tools/${name}.js`), space.folder, ...args]);

test("the corpus command counts outcomes by project, and fails on a crash", () => {
  const { status, stdout } = tool("corpus");
  expect(status).toBe(1);
  expect(stdout).toMatch(/^whole +2 +2 +0 +0 +0$/m);
  expect(stdout).toMatch(/^mixed +2 +1 +1 +0 +0 +[a-z-]+ 1$/m);
  expect(stdout).toMatch(/^broken +1 +0 +0 +1 +0$/m);
  expect(stdout).toMatch(/^total +5 +3 +1 +1 +0 /m);
});

test("the corpus command selects projects, lists refusals and passes options on", () => {
  const { status, stdout } = tool("corpus", "--project", "mixed", "--list");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^mixed\/shader\.ll: bad: .*air\.no_such_intrinsic/m);
  expect(stdout).not.toContain("whole");
  expect(tool("corpus", "--options", '{"flipy": true}').stderr).toContain("flipy");
});

test("the benchmark times the entry points that translate", () => {
  const { stdout } = tool("bench", "--rounds", "1", "--tools", "2", "--json");
  const { timings, refused, jobs, tools } = JSON.parse(stdout);
  expect(tools.map(({ entry, both }) => [entry, typeof both])).toEqual([
    ["good", "number"],
    ["sprite_fragment", "number"],
  ]);
  expect(timings.map(({ entry }) => entry)).toEqual(["good", "sprite_vertex", "sprite_fragment"]);
  expect(timings[0].instructions).toBeGreaterThanOrEqual(2);
  expect(refused).toBe(1);
  expect(jobs).toMatchObject({ runs: 1, file: "broken/shader.ll", two: expect.any(Number) });
});
