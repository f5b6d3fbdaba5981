import { describe, expect, test } from "@jest/globals";
import { device, enabledBy, kernel, load, store } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { translate } from "../support/translate.js";
import { mslType, unpack, zeros } from "../support/types.js";

const isDefined = (name) =>
  `call i1 @air.is_function_constant_defined(ptr addrspace(2) @${name}.value)`;

describe.each([
  [
    "given to the translator",
    (source, constants, state) =>
      dispatch(translate(source, { constants, unsetConstants: "undefined" }), state),
  ],
  [
    "specialized by the host",
    (source, constants, state) => dispatch(translate(source), { ...state, constants }),
  ],
])("a function constant %s", (_, run) => {
  test.each(
    [
      ["bool", true, 1],
      ["bool", false, 0],
      ["char", -5],
      ["uchar", 200],
      ["short", -30000],
      ["ushort", 60000],
      ["int", -(2 ** 31)],
      ["uint", 2 ** 32 - 1],
      ["long", -(2n ** 62n) - 1n],
      ["ulong", 2n ** 64n - 2n],
      ["half", -1.5],
      ["float", 2 ** -20],
      ["float3", [1.5, -2, 3]],
      ["ushort2", [1, 65535]],
      ["bool4", [true, false, false, true], [1, 0, 0, 1]],
    ].map(([type, value, stored = value]) => [type, value, stored]),
  )("is a %s of %s", async (type, value, stored) => {
    const llvm = mslType(type).llvm.replace(/\bi1\b/, "i8");
    const source = kernel({
      constants: [
        ["other", "uint"],
        ["K", type],
      ],
      args: [device("out", type)],
      body: `%value = load ${llvm}, ptr addrspace(2) @K.value
        ${store("%value", llvm, "%out", 0)}
        ret void`,
    });
    const out = zeros(type, 1);
    out.setUint8(0, 99);
    await run(source, { K: value }, { buffers: [out] });
    expect(unpack(type, out)).toEqual([stored]);
  });

  // constant uint count = is_function_constant_defined(N) ? 2 * N : 3;  constant uint end = count + 1;
  const derived = kernel({
    constants: [["N", "uint"]],
    globals: `@count = internal addrspace(2) global i32 undef
      @end = internal addrspace(2) global i32 undef
      @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
        { i32, ptr, ptr } { i32 65535, ptr @first, ptr null },
        { i32, ptr, ptr } { i32 65535, ptr @second, ptr null }]
      define internal void @second() section "air.static_init" {
        %count = load i32, ptr addrspace(2) @count
        %end = add i32 %count, 1
        store i32 %end, ptr addrspace(2) @end
        ret void
      }
      define internal void @first() section "air.static_init" {
      entry:
        %defined = ${isDefined("N")}
        br i1 %defined, label %given, label %done
      given:
        %n = load i32, ptr addrspace(2) @N.value
        %twice = shl i32 %n, 1
        br label %done
      done:
        %count = phi i32 [ 3, %entry ], [ %twice, %given ]
        store i32 %count, ptr addrspace(2) @count
        ret void
      }`,
    args: [device("out")],
    body: `entry:
      %end = load i32, ptr addrspace(2) @end
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], [ %next, %loop ]
      %next = add i32 %i, 1
      ${store("%next", "i32", "%out", "%i")}
      %again = icmp ult i32 %next, %end
      br i1 %again, label %loop, label %done
    done:
      ret void`,
  });

  test.each([
    [{}, [1, 2, 3, 4, 0, 0]],
    [{ N: 0 }, [1, 0, 0, 0, 0, 0]],
    [{ N: 2 }, [1, 2, 3, 4, 5, 0]],
  ])("reaches the kernel through static initialisers: %j", async (constants, expected) => {
    const out = new Uint32Array(6);
    await run(derived, constants, { buffers: [out] });
    expect([...out]).toEqual(expected);
  });

  const gated = kernel({
    constants: [["hasBias", "bool"]],
    globals: `@enabled = internal addrspace(2) global i8 0
      define internal void @initialize() section "air.static_init" {
        %value = load i8, ptr addrspace(2) @hasBias.value
        %enabled = call i8 @air.normalize_function_constant_predicate.i8(i8 %value)
        store i8 %enabled, ptr addrspace(2) @enabled
        ret void
      }`,
    args: [device("out"), enabledBy("enabled", device("bias"), "hasBias")],
    body: `entry:
      %enabled = load i8, ptr addrspace(2) @enabled
      %has = icmp ne i8 %enabled, 0
      br i1 %has, label %read, label %done
    read:
      ${load("%word", "i32", "%bias", 0)}
      br label %done
    done:
      %result = phi i32 [ 1, %entry ], [ %word, %read ]
      ${store("%result", "i32", "%out", 0)}
      ret void`,
  });

  test.each([
    [{ hasBias: true }, [Uint32Array.of(7)], 7],
    [{ hasBias: false }, [], 1],
    [{}, [], 1],
  ])("switches an argument on and off: %j", async (constants, bias, expected) => {
    const out = new Uint32Array(1);
    await run(gated, constants, { buffers: [out, ...bias] });
    expect(out[0]).toBe(expected);
  });
});
