// Linked into the generated script with --pre-js. A crashed instance is replaced synchronously,
// from the module that is already compiled. Emscripten's hook for that, instantiateWasm, works only
// asynchronously, so this replaces the function that would compile the module again.

/* global Module, instantiateSync:writable */
/* exported instantiateSync */
instantiateSync = (_file, imports) => [new WebAssembly.Instance(Module["compiled"], imports)];
