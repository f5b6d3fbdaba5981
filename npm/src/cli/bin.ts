#!/usr/bin/env node
import { startNodeWorker } from "../worker/node-port.js";

const startWorker = () => startNodeWorker(new URL("./worker-script.js", import.meta.url));

// The first worker boots, and the module compiles, while this thread loads the rest.
const first = startWorker();
const platform = (await import("./platform.js")).platformWith(first, startWorker);
const { main } = await import("./main.js");
process.exit(await main(process.argv.slice(2), platform));
