#!/usr/bin/env node
import { prestart } from "./prestart.js";

// The first worker starts now, so that it boots while this thread loads the rest.
const platform = prestart();
const { main } = await import("./main.js");
process.exit(await main(process.argv.slice(2), platform));
