#!/usr/bin/env node
import { TranslatorThread } from "./thread.js";

// The worker starts first, so that it boots while this thread loads the rest.
const thread = new TranslatorThread();
const { main } = await import("./main.js");
process.exit(await main(process.argv.slice(2), thread));
