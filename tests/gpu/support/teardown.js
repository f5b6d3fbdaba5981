import { afterAll, afterEach } from "@jest/globals";
import { disconnect, isBusy } from "./harness.js";

// A job that crashed the process or ran out of time must not fail the next test too.
afterEach(async () => {
  if (isBusy()) await disconnect();
});
afterAll(disconnect);
