// Fills dist/ from the TypeScript sources and from the WebAssembly build in build/wasm/.

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createGenerator } from "ts-json-schema-generator";
import { build } from "vite";

process.chdir(join(import.meta.dirname, ".."));

// A source file that is gone must not leave its output in the package.
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist", { recursive: true });
for (const file of ["core.js", "core.wasm"]) copyFileSync(`build/wasm/${file}`, `dist/${file}`);

// The package called typescript is release 6, whose API the linter and the schema generator need.
execFileSync(process.execPath, ["node_modules/@typescript/native/bin/tsc"], { stdio: "inherit" });
await build({ configFile: "npm/cli.config.js" });
chmodSync("dist/cli/bin.cjs", 0o755);

// TypeScript matches an import by one pattern with one star, so each kind of import has its own.
const codeOfQuery = { "": "string", "?wgsl": "string", "?spvasm": "string", "?spirv": "Words" };
const imports = ["metallib", "air", "ll"].flatMap((extension) =>
  Object.entries(codeOfQuery).map(
    ([query, code]) => `declare module "*.${extension}${query}" {
  import type { Shaders, Words } from "metal2vulkan";
  const shaders: Shaders<${code}>;
  export default shaders;
}
`,
  ),
);
writeFileSync("dist/vite/client.d.ts", imports.join(""));

const generator = createGenerator({ path: "npm/src/reflection.ts", skipTypeCheck: true });
const schema = generator.createSchema("Reflection");
writeFileSync("dist/reflection.schema.json", `${JSON.stringify(schema, null, 2)}\n`);

await build({ configFile: "web/vite.config.js" });
