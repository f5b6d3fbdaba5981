/**
 * Real kernels, each with its inputs and the same algorithm in GLSL: the same work for each thread and
 * the same threadgroups. `make(kernel, scale)` gives a fresh state, in which `result` is the output.
 */
import { pack, packStruct } from "../../gpu/support/types.js";
import { filled, floats } from "./inputs.js";

const reduction = {
  name: "reduction",
  file: "ggml/ggml-llama.metallib",
  entry: "kernel_rms_norm",
  threadgroupSize: 256,
  threadgroupMemory: { 0: 128 },
  make(kernel, scale) {
    const [rows, columns] = [256 * scale, 4096];
    const args = { ne00: columns, ne00_4: columns / 4, nb01: 4 * columns, eps: 1e-3 };
    const result = new Float32Array(rows * columns);
    const buffers = [packStruct(kernel, 0, args), floats(rows * columns), result];
    return { buffers, threadgroups: rows, result };
  },
  glsl: `
    layout(binding = 1) restrict readonly buffer Rows { vec4 rows[]; };
    layout(binding = 2) restrict writeonly buffer Result { vec4 result[]; };
    shared float partials[64];
    void main() {
      uint first = gl_WorkGroupID.x * ne00_4;
      float squares = 0;
      for (uint i = gl_LocalInvocationID.x; i < ne00_4; i += 256)
        squares += dot(rows[first + i], rows[first + i]);
      squares = subgroupAdd(squares);
      if (subgroupElect()) partials[gl_SubgroupID] = squares;
      barrier();
      squares = 0;
      for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize)
        squares += partials[i];
      float factor = inversesqrt(subgroupAdd(squares) / ne00 + eps);
      for (uint i = gl_LocalInvocationID.x; i < ne00_4; i += 256)
        result[first + i] = rows[first + i] * factor;
    }`,
};

const matrixProduct = {
  name: "GEMM",
  file: "tnn/tnn.macos.metallib",
  entry: "matmul_common",
  threadgroupSize: [16, 16],
  make(kernel, scale) {
    const [M, N, K] = [64 * scale, 512, 256];
    const args = packStruct(kernel, 3, { batch_a: 1, batch_b: 1, batch_c: 1, M, N, K });
    const result = new Float32Array(M * K);
    const buffers = [floats(M * N), floats(N * K), result, args];
    return { buffers, threadgroups: [K / 16, M / 16], result };
  },
  glsl: `
    layout(binding = 0) restrict readonly buffer Left { float left[]; };
    layout(binding = 1) restrict readonly buffer Right { float right[]; };
    layout(binding = 2) restrict writeonly buffer Result { float result[]; };
    void main() {
      ivec3 at = ivec3(gl_GlobalInvocationID);
      if (any(greaterThanEqual(at, ivec3(K, M, batch_c)))) return;
      int row = (at.z % batch_a * M + at.y) * N, column = at.z % batch_b * K * N + at.x;
      float sum = 0;
      for (int i = 0; i < N; i++) sum += left[row + i] * right[column + i * K];
      result[(at.z * M + at.y) * K + at.x] = sum;
    }`,
};

const convolution = {
  name: "convolution",
  file: "tnn/tnn.macos.metallib",
  entry: "convolution_common_4x",
  threadgroupSize: [16, 8],
  make(kernel, scale) {
    const [width, height, slices] = [128, 16 * scale, 8];
    const shape = { width, height, size: width * height, slice: slices };
    const sizes = ["input", "output"].flatMap((side) =>
      Object.entries(shape).map(([name, value]) => [`${side}_${name}`, value]),
    );
    const args = packStruct(kernel, 2, {
      ...Object.fromEntries(sizes),
      ...{ kernel_x: 3, kernel_y: 3, kernel_size: 9, stride_x: 1, stride_y: 1, pad_x: 1, pad_y: 1 },
      ...{ dilation_x: 1, dilation_y: 1, has_bias: 1, activation: 1 },
    });
    const result = new Float32Array(4 * slices * shape.size);
    const weights = floats(16 * 9 * slices * slices);
    const buffers = [floats(result.length), result, args, weights, floats(4 * slices)];
    return { buffers, threadgroups: [width / 16, height / 8, slices], result };
  },
  glsl: `
    layout(binding = 0) restrict readonly buffer Image { vec4 image[]; };
    layout(binding = 1) restrict writeonly buffer Result { vec4 result[]; };
    layout(binding = 3) restrict readonly buffer Weights { mat4 weights[]; };
    layout(binding = 4) restrict readonly buffer Biases { vec4 biases[]; };
    void main() {
      ivec3 at = ivec3(gl_GlobalInvocationID);
      if (any(greaterThanEqual(at, ivec3(output_width, output_height, output_slice)))) return;
      ivec2 gap = ivec2(dilation_x, dilation_y);
      ivec2 corner = at.xy * ivec2(stride_x, stride_y) - ivec2(pad_x, pad_y);
      ivec2 first = max((gap - 1 - corner) / gap, 0);
      ivec2 end = min((ivec2(input_width, input_height) - corner + gap - 1) / gap, ivec2(kernel_x, kernel_y));
      vec4 sum = has_bias != 0 ? biases[at.z] : vec4(0);
      for (int slice = 0; slice < input_slice; slice++)
        for (int y = first.y; y < end.y; y++)
          for (int x = first.x; x < end.x; x++)
            sum += image[slice * input_size + (corner.y + y * gap.y) * input_width + corner.x + x * gap.x]
                * weights[(at.z * input_slice + slice) * kernel_size + y * kernel_x + x];
      result[at.z * output_size + at.y * output_width + at.x] = activation == 1 ? max(sum, 0) : sum;
    }`,
};

const sort = {
  name: "sort",
  file: "ggml/ggml-llama.metallib",
  entry: "kernel_argsort_f32_i32_asc",
  threadgroupSize: 256,
  threadgroupMemory: { 0: 1024 },
  make(kernel, scale) {
    const [rows, columns] = [256 * scale, 250];
    const result = new Int32Array(rows * columns);
    const args = packStruct(kernel, 2, { ncols: columns, ncols_pad: 256 });
    return { buffers: [floats(rows * columns), result, args], threadgroups: [1, rows], result };
  },
  glsl: `
    layout(binding = 0) restrict readonly buffer Keys { float keys[]; };
    layout(binding = 1) restrict writeonly buffer Result { int result[]; };
    shared int order[256];
    void putInOrder(int low, int high, int first, int count) {
      int a = order[low], b = order[high];
      if (a >= count || (b < count && keys[first + a] > keys[first + b])) {
        order[low] = b;
        order[high] = a;
      }
    }
    void main() {
      int own = int(gl_LocalInvocationID.x), count = int(ncols), first = int(gl_WorkGroupID.y) * count;
      order[own] = own;
      barrier();
      for (int run = 2; run <= int(ncols_pad); run *= 2)
        for (int gap = run / 2; gap > 0; gap /= 2) {
          int other = own ^ gap;
          if (other > own) {
            if ((own & run) == 0) putInOrder(own, other, first, count);
            else putInOrder(other, own, first, count);
          }
          barrier();
        }
      if (own < count) result[first + own] = order[own];
    }`,
};

const goldilocks = `p${2n ** 64n - 2n ** 32n + 1n}_fp`;
const fieldElements = 2 ** 23;

const fieldArithmetic = {
  name: "field arithmetic",
  file: "ministark/shaders.metallib",
  entry: `mul_into_LHS_${goldilocks}_RHS_${goldilocks}`,
  threadgroupSize: 256,
  constants: { N: fieldElements },
  make(_, scale) {
    const words = Math.min(2 ** 19 * scale, 2 * fieldElements);
    const elements = (more) => filled(Uint32Array, words + more, (it) => it.int(0, 2 ** 32 - 2));
    const result = new Uint32Array(words);
    const buffers = [result, elements(0), elements(4), Uint32Array.of(2, 0, 0, 0)];
    return { buffers, threadgroups: words / 512, result };
  },
  glsl: `
    layout(binding = 0) restrict writeonly buffer Result { uint64_t result[]; };
    layout(binding = 1) restrict readonly buffer Left { uint64_t left[]; };
    layout(binding = 2) restrict readonly buffer Right { uint64_t right[]; };
    layout(binding = 3) restrict readonly buffer Shift { uint shift; };
    void main() {
      uint at = gl_GlobalInvocationID.x;
      uint64_t x = left[at], y = right[(at + shift) % ${fieldElements}u];
      const uint64_t word = 0xFFFFFFFFul;
      uint64_t cross = (x >> 32) * (y & word) + ((x & word) * (y & word) >> 32);
      uint64_t high = (x >> 32) * (y >> 32) + (cross >> 32) + ((x & word) * (y >> 32) + (cross & word) >> 32);
      // Montgomery's reduction, for the prime 2^64 - 2^32 + 1.
      uint64_t low = x * y, multiple = low + (low << 32);
      uint64_t excess = multiple - (multiple >> 32) - uint64_t(multiple < low);
      result[at] = high - excess - (high < excess ? word : 0);
    }`,
};

const quantisedProduct = {
  name: "quantised product",
  file: "ggml/ggml-llama.metallib",
  entry: "kernel_mul_mv_q4_0_f32",
  threadgroupSize: [32, 2],
  make(kernel, scale) {
    const [rows, columns] = [512 * scale, 4096];
    const rowBytes = (columns / 32) * 18;
    const blockScale = pack("half", [1 / 16]).getUint16(0, true);
    const blocks = filled(Uint16Array, (rows * rowBytes) / 2, (it) => it.int(0, 0xffff)).map(
      (nibbles, index) => (index % 9 === 0 ? blockScale : nibbles),
    );
    const args = packStruct(kernel, 0, {
      ...{ ne00: columns, ne01: rows, ne02: 1, nb01: rowBytes, ne10: columns, ne11: 1, ne12: 1 },
      ...{ nb10: 4, nb11: 4 * columns, ne0: rows, ne1: 1, r2: 1, r3: 1 },
    });
    const result = new Float32Array(rows);
    return { buffers: [args, blocks, floats(columns), result], threadgroups: rows / 8, result };
  },
  // Each 32 threads take four rows, and each thread half of every sixteenth block.
  glsl: `
    struct Block { float16_t scale; uint16_t nibbles[8]; };
    layout(binding = 1) restrict readonly buffer Blocks { Block blocks[]; };
    layout(binding = 2) restrict readonly buffer Vector { vec4 vector[]; };
    layout(binding = 3) restrict writeonly buffer Result { float result[]; };
    shared vec4 partials[16];
    void main() {
      uint lane = gl_LocalInvocationID.x, part = lane % 2, count = ne00 / 32;
      uint firstRow = (gl_WorkGroupID.x * 2 + gl_LocalInvocationID.y) * 4;
      vec4 sums = vec4(0);
      for (uint block = lane / 2; block < count; block += 16) {
        vec4 y[4];
        float total = 0;
        [[unroll]] for (uint i = 0; i < 4; i++) {
          vec4 low = vector[8 * block + 2 * part + i / 2], high = vector[8 * block + 2 * part + i / 2 + 4];
          y[i] = i % 2 == 0 ? vec4(low.xy, high.xy) : vec4(low.zw, high.zw);
          total += y[i].x + y[i].y + y[i].z + y[i].w;
          y[i] /= vec4(1, 256, 16, 4096);
        }
        [[unroll]] for (uint row = 0; row < 4; row++) {
          uint at = (firstRow + row) * count + block;
          float sum = -8 * total;
          [[unroll]] for (uint i = 0; i < 4; i++)
            sum += dot(y[i], vec4(uint(blocks[at].nibbles[4 * part + i]) & uvec4(0xF, 0xF00, 0xF0, 0xF000)));
          sums[row] += float(blocks[at].scale) * sum;
        }
      }
      sums = subgroupAdd(sums);
      #if SUBGROUP_SIZE < 32
        if (subgroupElect()) partials[gl_SubgroupID] = sums;
        barrier();
        for (uint i = 1; lane == 0 && i < 32 / SUBGROUP_SIZE; i++) sums += partials[gl_SubgroupID + i];
      #endif
      if (lane == 0)
        for (uint row = 0; row < 4 && firstRow + row < ne01; row++) result[firstRow + row] = sums[row];
    }`,
};

export const kernels = [
  reduction,
  matrixProduct,
  convolution,
  sort,
  fieldArithmetic,
  quantisedProduct,
];
