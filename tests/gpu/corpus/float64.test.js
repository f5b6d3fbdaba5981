// The corpus's three files are from three commits, so its own kernels find none of their callees in
// its libraries. Each side therefore meets a counterpart that is written here.
import { expect, test } from "@jest/globals";
import { airModule, device, kernel, load, store, threadId } from "../support/air.js";
import { describeCorpus, readCorpus } from "../support/corpus.js";
import { dispatch } from "../support/harness.js";
import { translate, translator } from "../support/translate.js";

const exporting = (globals) => airModule({ functions: [], globals });
const increment = (name) => `define i32 @${name}(i32 %x) {\n%y = add i32 %x, 1\nret i32 %y\n}`;

/** A kernel that replaces each `%x` of its buffer with `%y`. */
const mapping = (type, llvm, declaration, body) =>
  kernel({
    globals: `declare ${declaration}`,
    args: [device("data", type), threadId],
    body: `${load("%x", llvm, "%data", "%id")}\n${body}\n${store("%y", llvm, "%data", "%id")}\nret void`,
  });

const float64 = "float64/libMetalFloat64.metallib";

describeCorpus(float64, () => {
  async function mapped(source, data, threads) {
    await dispatch(translate(source, {}, "test", [readCorpus(float64)]), {
      buffers: [data],
      threads,
    });
    return [...data];
  }

  test.each([
    ["int", "i32", "ii", 4],
    ["int2", "<2 x i32>", "Dv2_ii", 2],
    ["int4", "<4 x i32>", "Dv4_ii", 1],
  ])("increment of %s", async (type, llvm, mangled, threads) => {
    const name = `${llvm} @_ZN16PerformanceTests9incrementE${mangled}`;
    const source = mapping(
      type,
      llvm,
      `${name}(${llvm}, i32)`,
      `%y = call ${name}(${llvm} %x, i32 7)`,
    );
    expect(await mapped(source, Int32Array.of(1, -20, 3, 40), threads)).toEqual([8, -13, 10, 47]);
  });

  const color = "<4 x float>";

  test("getFullScreenColor clears alpha", async () => {
    const name = `${color} @_ZN13AAPLUserDylib18getFullScreenColorEDv4_f`;
    const source = mapping("float4", color, `${name}(${color})`, `%y = call ${name}(${color} %x)`);
    expect(await mapped(source, Float32Array.of(1, 2, 3, 4), 1)).toEqual([1, 2, 3, 0]);
  });

  test("attemptCallStackOverflow1 is real recursion", () => {
    const name = `${color} @_ZN13AAPLUserDylib25attemptCallStackOverflow1EDv4_fPU9MTLdevicej`;
    const call = `%y = call ${name}(${color} %x, ptr addrspace(1) %data)`;
    const source = mapping("float4", color, `${name}(${color}, ptr addrspace(1))`, call);
    expect(() => translate(source, {}, "test", [readCorpus(float64)])).toThrow(/\[recursion\]/);
  });
});

const atomic64 = "float64/libMetalAtomic64.metallib";

describeCorpus(atomic64, () =>
  test("its two stores add what they get from a further library", async () => {
    const name = (space) => `void @_ZN13MetalAtomic6423__atomic_store_explicitEPU${space}mm`;
    const [inDevice, inGroup] = [name("9MTLdevice"), name("14MTLthreadgroup")];
    const source = kernel({
      globals: `declare ${inDevice}(ptr addrspace(1), i64)
        declare ${inGroup}(ptr addrspace(3), i64)
        @shared = internal addrspace(3) global i64 undef`,
      args: [device("data", "ulong")],
      body: `store i64 40, ptr addrspace(3) @shared
        call ${inGroup}(ptr addrspace(3) @shared, i64 0)
        %sum = load i64, ptr addrspace(3) @shared
        ${store("%sum", "i64", "%data", 1)}
        call ${inDevice}(ptr addrspace(1) %data, i64 0)
        ret void`,
    });
    const libraries = [readCorpus(atomic64), exporting(increment("_ZN12MetalFloat649incrementEj"))];
    const data = BigUint64Array.of(0xffffffffn, 0n);
    await dispatch(translate(source, {}, "test", libraries), { buffers: [data], threads: 1 });
    expect([...data]).toEqual([0x100000001n, 42n]);
  }),
);

const tests = "float64/Tests.metallib";

describeCorpus(tests, () => {
  const library = exporting(`${increment("_ZN13metal_float649incrementEj")}
    define void @_Z31__metal_atomic64_store_explicitPU9MTLdevicemm(ptr addrspace(1) %place, i64 %value) {
      store i64 %value, ptr addrspace(1) %place
      ret void
    }
    define i64 @_Z35__metal_atomic64_fetch_add_explicitPU9MTLdevicemm24__metal_atomic64_type_id(ptr addrspace(1) %place, i64 %value, i16 %type) {
      %old = call i64 @air.atomic.global.add.u.i64(ptr addrspace(1) %place, i64 %value, i32 0, i32 2, i1 true)
      ret i64 %old
    }`);
  const linked = (name) =>
    translator.open(readCorpus(tests), { libraries: [library] }).translate(name);

  test("testAtomicsCompile calls two functions", async () => {
    // It stores the long over the word that it has just incremented.
    const out = Uint32Array.of(9, 9, 9);
    await dispatch(linked("testAtomicsCompile"), {
      buffers: [Uint32Array.of(41), out],
      threads: 1,
    });
    expect([...out]).toEqual([1, 0, 9]);
  });

  test("testAtomicAdd sums through the library", async () => {
    const items = Array.from({ length: 64 }, (_, at) => [BigInt(at % 5), BigInt(at) << 30n]);
    const sums = new BigUint64Array(5);
    const buffers = [Uint32Array.of(4), BigUint64Array.from(items.flat()), sums];
    await dispatch(linked("testAtomicAdd"), { buffers, threads: 16, threadgroupSize: 8 });
    const expected = new BigUint64Array(5);
    for (const [index, value] of items) expected[index] += value;
    expect(sums).toEqual(expected);
  });
});
