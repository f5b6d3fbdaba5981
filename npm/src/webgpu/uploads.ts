import { bufferUsage } from "./usage.js";

const chunkSize = 1 << 16;
/** The most that a device may demand of an offset. */
const alignment = 256;
const { copyDestination, vertex, uniform, storage } = bufferUsage;

export const roundUp = (value: number, multiple: number): number =>
  Math.ceil(value / multiple) * multiple;

/**
 * Puts bytes on the device. Only the caller knows when a pass is submitted, so no byte is ever
 * written twice: a full chunk is left to the garbage collector.
 */
export class Uploads {
  readonly #device: GPUDevice;
  #chunk: GPUBuffer | undefined;
  #used = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Zeros follow up to `leastSize`. What a shader writes needs a buffer of its own. */
  add(bytes: Uint8Array, leastSize = 0, isWritten = false): Required<GPUBufferBinding> {
    const size = roundUp(Math.max(bytes.length, leastSize, 1), 16);
    const place =
      isWritten || size > chunkSize
        ? { buffer: this.#create(size), offset: 0 }
        : this.#reserve(size);
    const words = new Uint8Array(roundUp(bytes.length, 4));
    words.set(bytes);
    if (words.length > 0) this.#device.queue.writeBuffer(place.buffer, place.offset, words);
    return { ...place, size };
  }

  #reserve(size: number) {
    if (!this.#chunk || this.#used + size > chunkSize) {
      this.#chunk = this.#create(chunkSize);
      this.#used = 0;
    }
    const offset = this.#used;
    this.#used += roundUp(size, alignment);
    return { buffer: this.#chunk, offset };
  }

  #create(size: number): GPUBuffer {
    return this.#device.createBuffer({
      label: "setBytes",
      size,
      usage: copyDestination | vertex | uniform | storage,
    });
  }
}
