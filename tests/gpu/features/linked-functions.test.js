import { describe, expect, test } from "@jest/globals";
import { airModule, device, kernel, store, threadId } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { handle, tableWords, visible } from "../support/linking.js";
import { translate } from "../support/translate.js";

/** A kernel that stores the `%result` of each thread. */
const caller = (body, { args = [], ...rest } = {}) =>
  kernel({
    ...rest,
    args: [device("out"), ...args, threadId],
    body: `${body}\n${store("%result", "i32", "%out", "%id")}\nret void`,
  });
const exporting = (globals, rest) => airModule({ functions: [], globals, ...rest });
const linked = (source, libraries, options) => translate(source, options, "test", libraries);

async function results(translation, { buffers = [], ...state } = {}) {
  const out = new Uint32Array(4);
  await dispatch(translation, { ...state, buffers: [out, ...buffers], threads: 4 });
  return [...out];
}

describe("dynamic libraries", () => {
  const callsF = (rest) =>
    caller("%result = call i32 @f(i32 %id)", { globals: "declare i32 @f(i32)", ...rest });
  const defining = (name, body, more = "") =>
    exporting(`${more}\ndefine i32 @${name}(i32 %x) {\n${body}\nret i32 %y\n}`);

  test("one library may call another, and the first definition wins", async () => {
    const libraries = [
      defining("g", "%y = mul i32 %x, 10"),
      defining("f", "%z = add i32 %x, 1\n%y = call i32 @g(i32 %z)", "declare i32 @g(i32)"),
      defining("f", "%y = add i32 %x, 1000"),
    ];
    expect(await results(linked(callsF(), libraries))).toEqual([10, 20, 30, 40]);
  });

  test("private functions and data of one name stay apart", async () => {
    const own = (value) => `@data = internal addrspace(2) constant i32 ${value}
      define internal i32 @helper() {
        %value = load i32, ptr addrspace(2) @data
        ret i32 %value
      }`;
    const source = caller(
      "%a = call i32 @helper()\n%b = call i32 @f(i32 %id)\n%result = add i32 %a, %b",
      { globals: `${own(100)}\ndeclare i32 @f(i32)` },
    );
    const library = defining("f", "%c = call i32 @helper()\n%y = mul i32 %c, %x", own(7));
    expect(await results(linked(source, [library]))).toEqual([100, 107, 114, 121]);
  });

  test("structs pass by value, and pointers lead to the caller's memory", async () => {
    const pair = "%Pair = type { i32, [1 x i32] }";
    const source = caller(
      `%local = alloca i32
      %in = insertvalue %Pair { i32 0, [1 x i32] [i32 5] }, i32 %id, 0
      %back = call %Pair @swap(%Pair %in, ptr %local)
      %first = extractvalue %Pair %back, 0
      %left = load i32, ptr %local
      %result = mul i32 %first, %left`,
      { globals: `${pair}\ndeclare %Pair @swap(%Pair, ptr)` },
    );
    const library = exporting(`${pair}
      define %Pair @swap(%Pair %in, ptr %place) {
        %a = extractvalue %Pair %in, 0
        %b = extractvalue %Pair %in, 1, 0
        store i32 %a, ptr %place
        %out = insertvalue %Pair zeroinitializer, i32 %b, 0
        ret %Pair %out
      }`);
    expect(await results(linked(source, [library]))).toEqual([0, 5, 10, 15]);
  });

  test("a library gives its constant data", async () => {
    const source = caller("%result = load i32, ptr addrspace(2) @answer", {
      globals: "@answer = external addrspace(2) constant i32",
    });
    const library = exporting("@answer = addrspace(2) constant i32 42");
    expect(await results(linked(source, [library]))).toEqual([42, 42, 42, 42]);
  });

  const scaling = (name) =>
    exporting(
      `@kept = internal addrspace(2) global i32 undef
      define internal void @init() section "air.static_init" {
        %value = load i32, ptr addrspace(2) @${name}.value
        store i32 %value, ptr addrspace(2) @kept
        ret void
      }
      define i32 @f(i32 %x) {
        %factor = load i32, ptr addrspace(2) @kept
        %y = mul i32 %x, %factor
        ret i32 %y
      }`,
      { constants: [[name, "uint"]] },
    );

  test("a library's function constants are folded or specialized", async () => {
    const [libraries, constants] = [[scaling("factor")], { factor: 3 }];
    expect(await results(linked(callsF(), libraries, { constants }))).toEqual([0, 3, 6, 9]);
    expect(await results(linked(callsF(), libraries), { constants })).toEqual([0, 3, 6, 9]);
  });

  test.each([
    ["no library", callsF(), [], /'f'.*unresolved-symbol/],
    ["other types", callsF(), [exporting("define void @f() {\nret void\n}")], /link-mismatch/],
    [
      "two constants at one index",
      callsF({ constants: [["own", "uint"]] }),
      [scaling("factor")],
      /'uint own' and 'uint factor'.*link-mismatch/,
    ],
    ["a damaged library", callsF(), [scaling("factor"), "MTLB"], /in library 2.*truncated/],
    [
      "recursion across libraries",
      callsF(),
      [
        defining("f", "%y = call i32 @g(i32 %x)", "declare i32 @g(i32)"),
        defining("g", "%y = call i32 @f(i32 %x)", "declare i32 @f(i32)"),
      ],
      /recursion/,
    ],
  ])("is refused with %s", (_, source, libraries, message) => {
    expect(() => linked(source, libraries)).toThrow(message);
  });
});

describe("visible functions", () => {
  const library = airModule({
    functions: [
      visible("twice", "%y = shl i32 %x, 1"),
      visible("ofFloats", "%y = fneg float %x", "float"),
      visible("next", "%y = add i32 %x, 1"),
    ],
  });
  const lookUp = (table) =>
    `%function = call ptr @air.get_function_pointer_visible_function_table(ptr addrspace(1) ${table}, i32 %id)`;
  const callIt = "%x = add i32 %id, 10\n%result = call i32 %function(i32 %x)";
  const table = handle("table", "visible_function_table");
  const throughTable = caller(`${lookUp("%table")}\n${callIt}`, { args: [table] });
  const reference = (name) => `@${name}.MTL_VISIBLE_FN_REF`;

  test("one is called by name", async () => {
    const source = caller(`%result = call i32 ${reference("twice")}(i32 %id)`, {
      globals: `declare i32 ${reference("twice")}(i32) section "air.externally_defined"`,
    });
    expect(await results(linked(source, [library]))).toEqual([0, 2, 4, 6]);
  });

  test("a pointer to one is chosen, kept in a local and called", async () => {
    const source = caller(
      `%kept = alloca [2 x ptr]
      store [2 x ptr] [ptr @own, ptr @own], ptr %kept
      %odd = and i32 %id, 1
      %place = getelementptr ptr, ptr %kept, i32 %odd
      %late = icmp ugt i32 %id, 1
      %chosen = select i1 %late, ptr ${reference("next")}, ptr @own
      store ptr %chosen, ptr %place
      %function = load ptr, ptr %kept
      ${callIt}`,
      {
        globals: `declare i32 ${reference("next")}(i32)
          define internal i32 @own(i32 %x) {
            %y = mul i32 %x, %x
            ret i32 %y
          }`,
      },
    );
    expect(await results(linked(source, [library]))).toEqual([100, 121, 13, 169]);
  });

  test("a pointer to one is read from constant data", async () => {
    const source = caller(`%function = load ptr, ptr addrspace(2) @list\n${callIt}`, {
      globals: `declare i32 ${reference("twice")}(i32)
        @list = internal addrspace(2) constant [1 x ptr] [ptr ${reference("twice")}]`,
    });
    expect(await results(linked(source, [library]))).toEqual([20, 22, 24, 26]);
  });

  test("one module serves any contents of its table", async () => {
    const translation = linked(throughTable, [library]);
    const run = (names) => results(translation, { buffers: [tableWords(translation, names)] });
    expect(translation.diagnostics).toEqual([]);
    expect(await run(["twice", "next", "next", "twice"])).toEqual([20, 12, 13, 26]);
    expect(await run(["next", "twice", null, "ofFloats"])).toEqual([11, 22, 0, 0]);
  });

  test("linkedFunctions chooses the functions and their ids", async () => {
    const translation = linked(throughTable, [library], { linkedFunctions: ["next"] });
    expect(translation.reflection.linkedFunctions).toEqual([{ name: "next", id: 1 }]);
    const buffers = [Uint32Array.of(4, 1, 2, 3, 1)];
    expect(await results(translation, { buffers })).toEqual([11, 0, 0, 14]);
    expect(() => linked(throughTable, [library], { linkedFunctions: ["last"] })).toThrow(
      /'last'.*unknown-function/,
    );
  });

  test("a table has a size, and entries that are null", async () => {
    const source = caller(
      `${lookUp("%table")}
      %size = call i32 @air.get_size_visible_function_table(ptr addrspace(1) %table)
      %empty = icmp eq ptr %function, null
      %result = select i1 %empty, i32 0, i32 %size`,
      { args: [table] },
    );
    const translation = linked(source, [library]);
    const buffers = [tableWords(translation, ["next", null, "twice", null, null])];
    expect(await results(translation, { buffers })).toEqual([5, 0, 5, 0]);
  });

  test("a table in an argument buffer is a device address", async () => {
    const source = caller(
      `%table = load ptr addrspace(1), ptr addrspace(1) %holder\n${lookUp("%table")}\n${callIt}`,
      { args: [device("holder", "ulong")] },
    );
    const translation = linked(source, [library]);
    const holder = new Uint32Array(2);
    const to = tableWords(translation, ["next", "twice", "twice", "next"]);
    const state = { buffers: [holder], pointers: [{ at: holder, to }] };
    expect(await results(translation, state)).toEqual([11, 22, 24, 14]);
  });

  test("a table that nothing can fill is not bound, and gives a warning", async () => {
    const translation = linked(throughTable, []);
    expect(translation.diagnostics).toMatchObject([
      { severity: "warning", code: "no-linked-function" },
    ]);
    expect(translation.reflection.bindings.map(({ name }) => name)).toEqual(["out"]);
    expect(await results(translation)).toEqual([0, 0, 0, 0]);
  });
});
