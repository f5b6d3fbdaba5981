// What a worker runs in a browser.

import type { Request } from "./protocol.js";
import { serve } from "./service.js";

const answer = serve((response, transfer) => {
  postMessage(response, { transfer });
});
addEventListener("message", ({ data }: MessageEvent<Request>) => {
  answer(data);
});
