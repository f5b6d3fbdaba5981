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
export function attributeWords(files) {
  const text = files.map((file) => read(`native/src/lower/${file}.cpp`)).join("\n");
  const words = matches(text, /"([a-z_]+)"/g);
  return [...new Set(words.flatMap((word) => [word, `dispatch_${word}`]))];
}

export const intersectionArguments = () =>
  matches(read("native/src/prepare/traversal_code.h"), /^define .* @input\.(\w+)/gm);

export const intersectionResults = () =>
  matches(/kVerdictRoles\{[^}]*/.exec(read("native/src/prepare/intersector.cpp"))[0], /"(\w+)"/g);

const readAll = (folder) =>
  readdirSync(new URL(folder, root), { recursive: true })
    .filter((path) => /\.(ts|h|cpp)$/.test(path))
    .map((path) => read(`${folder}/${path}`))
    .join("\n");

/** Those that the core gives, and those that the package adds. */
export function diagnosticCodes() {
  const used = matches(readAll("native/src"), /\bcode::(k\w+)/g);
  const declared = read("native/src/support/errors.h").matchAll(/(k\w+) = "([a-z-]+)"/g);
  return new Set([
    ...[...declared].filter(([, name]) => used.includes(name)).map(([, , code]) => code),
    ...matches(readAll("npm/src"), /(?:\bcode: |\bfailure\(\s*)"([a-z-]+)"/g),
  ]);
}
