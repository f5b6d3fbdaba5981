// What a worker runs in Node.

import { parentPort } from "node:worker_threads";
import { serve } from "./service.js";

parentPort?.on(
  "message",
  serve((response, transfer) => parentPort?.postMessage(response, transfer)),
);
