import { createTranslator } from "metal2vulkan";

let instances = [];
WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(...args) {
    super(...args);
    instances.push(this);
  }
};

/** A new translator, the instances that are made from now on, and the most bytes that its first has used. */
export async function createWatchedTranslator() {
  instances = [];
  const translator = await createTranslator();
  const isMemory = (exported) => exported instanceof WebAssembly.Memory;
  const memory = Object.values(instances[0].exports).find(isMemory);
  // New memory is zeros, so this is the highest word that has been written.
  const highWater = () => new Uint32Array(memory.buffer).findLastIndex(Boolean) * 4;
  return { translator, instances, highWater };
}
