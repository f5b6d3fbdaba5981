// Fills dist/ from the TypeScript sources and from the WebAssembly build in build/wasm/.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { createGenerator } from "ts-json-schema-generator";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

// A source file that is gone must not leave its output in the package.
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist", { recursive: true });
for (const file of ["core.js", "core.wasm"]) copyFileSync(`build/wasm/${file}`, `dist/${file}`);

const tsc = fileURLToPath(import.meta.resolve("typescript/bin/tsc"));
execFileSync(process.execPath, [tsc], { stdio: "inherit" });
chmodSync("dist/cli/bin.js", 0o755);

const generator = createGenerator({ path: "npm/src/reflection.ts", skipTypeCheck: true });
const schema = generator.createSchema("Reflection");
writeFileSync("dist/reflection.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
