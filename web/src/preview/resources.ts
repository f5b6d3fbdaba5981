// What the preview keeps on the device from one frame to the next.

// TypeScript's DOM types lack WebGPU's constants.
const bufferUsage = {
  mapRead: 0x1,
  copyFrom: 0x4,
  copyTo: 0x8,
  vertex: 0x20,
  uniform: 0x40,
  storage: 0x80,
};
export const textureUsage = {
  copyFrom: 0x1,
  copyTo: 0x2,
  sampled: 0x4,
  storage: 0x8,
  attachment: 0x10,
};
const mapToRead = 0x1;

const bytesPerTexel = 4;
const rowAlignment = 256;

export class Resources {
  #kept = new Map<string, object>();
  #used = new Map<string, object>();
  #temporary: { destroy(): void }[] = [];

  constructor(readonly device: GPUDevice) {}

  /** Creates it unless the last frame had this key. */
  keep<T extends object>(key: unknown[], create: () => T): T {
    const text = JSON.stringify(key);
    const value = this.#used.get(text) ?? this.#kept.get(text) ?? create();
    this.#used.set(text, value);
    return value as T;
  }

  /** Destroys it at the end of this frame. */
  forOneFrame<T extends { destroy(): void }>(value: T): T {
    this.#temporary.push(value);
    return value;
  }

  /** Frees what this frame did not use. */
  endFrame(): void {
    for (const [key, value] of this.#kept) {
      const isOnDevice = value instanceof GPUBuffer || value instanceof GPUTexture;
      if (isOnDevice && !this.#used.has(key)) value.destroy();
    }
    for (const value of this.#temporary.splice(0)) value.destroy();
    this.#kept = this.#used;
    this.#used = new Map();
  }

  upload(bytes: Uint8Array<ArrayBuffer>): GPUBuffer {
    const { copyFrom, copyTo, vertex, uniform, storage } = bufferUsage;
    const usage = copyFrom | copyTo | vertex | uniform | storage;
    const buffer = this.device.createBuffer({ size: bytes.length, usage });
    this.device.queue.writeBuffer(buffer, 0, bytes);
    return buffer;
  }

  readBuffer(buffer: GPUBuffer): Promise<ArrayBuffer> {
    return this.#download(buffer.size, (commands, into) => {
      commands.copyBufferToBuffer(buffer, 0, into, 0, buffer.size);
    });
  }

  /** The first layer of a texture whose texels have four bytes, and whose rows have 64 texels or a multiple. */
  readTexture(texture: GPUTexture): Promise<ArrayBuffer> {
    const { width, height } = texture;
    const bytesPerRow = Math.max(width * bytesPerTexel, rowAlignment);
    return this.#download(bytesPerRow * height, (commands, buffer) => {
      commands.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
    });
  }

  async #download(size: number, copy: (commands: GPUCommandEncoder, into: GPUBuffer) => void) {
    const usage = bufferUsage.mapRead | bufferUsage.copyTo;
    const buffer = this.forOneFrame(this.device.createBuffer({ size, usage }));
    const commands = this.device.createCommandEncoder();
    copy(commands, buffer);
    this.device.queue.submit([commands.finish()]);
    await buffer.mapAsync(mapToRead);
    return buffer.getMappedRange().slice(0);
  }
}
