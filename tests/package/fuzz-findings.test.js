// What fuzzing has found: inputs that LLVM's verifier accepts, and that once crashed the translator,
// hung it or made it blame itself.

import { describe, expect, test } from "@jest/globals";
import { createTranslator } from "metal2vulkan";
import { thrownBy } from "./support/run.js";
import { example, kernels } from "./support/shaders.js";

const translator = await createTranslator();
const out = "ptr addrspace(1) %out";

function refusalOf(text, options, libraries) {
  const error = thrownBy(() => {
    const library = translator.open(text, { libraries });
    library.translate(library.functions[0].name, options);
  });
  return `${error.diagnostics[0].code}: ${error.diagnostics[0].message}`;
}

const kernel = (body, globals) => kernels([["k", body]], globals);

describe("types", () => {
  const scalable = "<vscale x 4 x i32>";
  test.each([
    ["a value", `%v = load ${scalable}, ${out}\nstore volatile ${scalable} %v, ${out}`],
    ["a local", `%p = alloca ${scalable}\nstore volatile i32 1, ptr %p`],
    ["a stride", `%p = getelementptr ${scalable}, ${out}, i32 1\nstore i32 1, ptr addrspace(1) %p`],
  ])("a scalable vector as %s", (_, body) => {
    expect(refusalOf(kernel(body))).toMatch(/^unsupported-type: scalable vectors/);
  });

  /** Each type holds the one before twice. */
  const doubling = Array.from({ length: 40 }, (_, n) => `%t${n + 1} = type { %t${n}, %t${n} }`);
  test.each([
    ["a long array", "[4000000000 x i32]"],
    ["a long array of nothing", "[4000000000 x {}]"],
    ["a long vector", "<100000000 x i32>"],
    ["structs that double", "%t24"],
  ])("a value that is %s", (_, type) => {
    const body = `%p = alloca i32\n%v = load ${type}, ${out}\nstore ${type} %v, ptr %p`;
    const types = `%t0 = type {}\n${doubling.join("\n")}`;
    expect(refusalOf(kernel(body, types))).toMatch(/^too-large: a value has more than 16384 /);
  });

  test.each([
    ["scalable", `@g = addrspace(2) constant ${scalable} zeroinitializer`],
    ["opaque", "%opaque = type opaque\n@g = addrspace(2) constant { %opaque } undef"],
  ])("a global that is %s, here or in a linked library", (_, global) => {
    const message = "invalid-air: the global 'g' has no fixed size";
    expect(refusalOf(kernel("", global))).toBe(message);
    const caller = kernel("call void @f()", "declare void @f()");
    expect(refusalOf(caller, {}, [`${global}\ndefine void @f() {\nret void\n}`])).toContain(
      "the global 'g' has no fixed size",
    );
  });
});

test("options that nest without end", () => {
  let profile = {};
  for (let depth = 0; depth < 1000; depth++) profile = { profile };
  expect(refusalOf(example("saxpy"), { profile })).toBe(
    "invalid-option: the options nest too deeply",
  );
});
