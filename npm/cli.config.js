// Bundles the command line for dist/cli/bin.cjs. Loading it module by module, or as an ES module,
// would take a large part of a short run.

import { defineConfig } from "vite";

/**
 * Gives commander the modules of Node as they are. The bundler would copy each of their properties,
 * which loads the lazy ones. Only its executable subcommands need child processes.
 */
const plainBuiltins = {
  name: "plain-builtins",
  enforce: "pre",
  resolveId: (id, importer) =>
    /^node:(child_process|fs|path|process)$/.test(id) && importer.includes("/commander/")
      ? `\0${id}`
      : null,
  load(id) {
    if (!id.startsWith("\0node:")) return null;
    const name = id.slice(1);
    return `export default ${name === "node:child_process" ? "{}" : `process.getBuiltinModule("${name}")`};`;
  },
};

export default defineConfig({
  plugins: [plainBuiltins],
  logLevel: "warn",
  ssr: { noExternal: ["commander"] },
  build: {
    ssr: true,
    outDir: "dist/cli",
    emptyOutDir: false,
    minify: true,
    target: "node26",
    license: { fileName: "licenses.md" },
    rolldownOptions: {
      input: { main: "dist/cli/main.js", worker: "dist/worker/node-script.js" },
      output: {
        format: "cjs",
        strict: true,
        entryFileNames: "[name].cjs",
        chunkFileNames: "[name]-[hash].cjs",
      },
    },
  },
});
