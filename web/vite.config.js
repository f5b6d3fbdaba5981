// Builds the playground into dist/playground/, from the package that is already in dist/.

import { defineConfig } from "vite";

// The page shares the package's own core.wasm: the bundler writes the same bytes over it.
const output = {
  entryFileNames: "playground/[name]-[hash].js",
  chunkFileNames: "playground/[name]-[hash].js",
  assetFileNames: ({ names }) =>
    names.includes("core.wasm") ? "core.wasm" : "playground/[name]-[hash][extname]",
};

export default defineConfig({
  root: import.meta.dirname,
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist",
    emptyOutDir: false,
    target: "es2023",
    modulePreload: false,
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    license: { fileName: "playground/licenses.md" },
    rolldownOptions: { input: `${import.meta.dirname}/playground/index.html`, output },
  },
  worker: { format: "es", rolldownOptions: { output } },
  server: { open: "/playground/", fs: { allow: [".."] } },
});
