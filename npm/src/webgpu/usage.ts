// WebGPU's own names for these are not global in Node.

export const bufferUsage = { copyDestination: 0x8, vertex: 0x20, uniform: 0x40, storage: 0x80 };

export const textureUsage = { sampled: 0x4, storage: 0x8, attachment: 0x10 };
