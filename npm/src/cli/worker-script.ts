// What the command line's workers run.

import { setFlagsFromString } from "node:v8";
import "../worker/node-script.js";

// V8 optimises any function that has run briefly, and Node waits for that before it exits. A short
// process never earns it back, so only functions that run a hundred times longer are optimised. This
// comes after the imports, since Node's cache of its own modules holds only for the default flags.
setFlagsFromString("--wasm-tiering-budget=200000000");
