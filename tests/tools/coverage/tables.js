/** Reads the translator's own tables from its source. */
import { readdirSync, readFileSync } from "node:fs";

const root = new URL("../../../", import.meta.url);
const read = (path) => readFileSync(new URL(path, root), "utf8");
const matches = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), (it) => it[1]))];

/** `{id, stem, family}` for each function that a shader may call. */
export function intrinsics() {
  const [offered] = read("native/src/air/intrinsics.def").split("// The translator's own");
  const rows = offered.matchAll(/^(?:INTRINSIC|ALIAS)\((\w+), "(\w+)", \d+, (\w+)\)/gm);
  return Array.from(rows, ([, id, stem, family]) => ({ id, stem, family }));
}

/** Every word that may be the attribute of a built-in argument or result. */
export function attributeWords(file) {
  const words = matches(read(`native/src/lower/${file}`), /"([a-z_]+)"/g);
  return [...new Set(words.flatMap((word) => [word, `dispatch_${word}`]))];
}

export const intersectionArguments = () =>
  matches(read("native/src/prepare/traversal_code.h"), /^define .* @input\.(\w+)/gm);

export const intersectionResults = () =>
  matches(/kVerdictRoles\{[^}]*/.exec(read("native/src/prepare/intersector.cpp"))[0], /"(\w+)"/g);

/** Those of the core, and those that the package adds. */
export function diagnosticCodes() {
  const scripts = readdirSync(new URL("npm/src", root), { recursive: true })
    .filter((path) => path.endsWith(".ts"))
    .map((path) => read(`npm/src/${path}`));
  return new Set([
    ...matches(read("native/src/support/errors.h"), /string_view k\w+ = "([a-z-]+)"/g),
    ...matches(scripts.join("\n"), /(?:\bcode: |\bfailure\(\s*)"([a-z-]+)"/g),
  ]);
}
