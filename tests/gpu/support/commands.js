/** Indirect command buffers, in the layout of docs/indirect-commands.md. */
const [headerBytes, fixedBytes] = [24, 88];

export class CommandBuffer {
  constructor(count, firstBuffers, fragmentBuffers = 0) {
    this.slots = firstBuffers + fragmentBuffers;
    this.stride = fixedBytes + 8 * this.slots;
    this.words = new Uint32Array((headerBytes + count * this.stride) / 4);
    this.words.set([count, firstBuffers, fragmentBuffers]);
  }

  /** Where the header holds the address of the bound index buffer. */
  get boundIndices() {
    return this.words.subarray(4);
  }

  /** The words from byte `offset` of a command on. */
  at(index, offset = 0) {
    return this.words.subarray((headerBytes + index * this.stride + offset) / 4);
  }

  read(index) {
    const words = (offset, count) => [...this.at(index, offset).subarray(0, count)];
    const address = (offset) => new BigUint64Array(Uint32Array.from(words(offset, 2)).buffer)[0];
    return {
      draw: words(0, 4),
      indexedDraw: words(16, 5),
      primitiveType: words(36, 1)[0],
      indexBuffer: address(40),
      indexBytes: words(48, 1)[0],
      dispatch: words(52, 3),
      threadgroupSize: words(64, 3),
      barrier: words(76, 1)[0],
      pipeline: address(80),
      buffers: Array.from({ length: this.slots }, (_, slot) => address(fixedBytes + 8 * slot)),
    };
  }
}

/** What `read` gives for a command that was reset. */
export const emptyCommand = (slots) => new CommandBuffer(1, slots).read(0);
