import { describe, expect, test } from "@jest/globals";
import { builtin, device, kernel, store } from "../support/air.js";
import { dispatch } from "../support/harness.js";
import { times } from "../support/random.js";
import { translate } from "../support/translate.js";
import { mslType, unpack, zeros } from "../support/types.js";

const size = [6, 4, 3];
const product = ([x, y, z]) => x * y * z;
const byAxis = (make) => times(3, make);

/** What Metal gives the thread at `position`. Threadgroups at the edge of the grid are smaller. */
function valuesAt(position, grid) {
  const group = byAxis((axis) => Math.floor(position[axis] / size[axis]));
  const local = byAxis((axis) => position[axis] % size[axis]);
  const own = byAxis((axis) => Math.min(size[axis], grid[axis] - group[axis] * size[axis]));
  const index = local[0] + own[0] * (local[1] + own[1] * local[2]);
  return {
    thread_position_in_grid: position,
    thread_position_in_threadgroup: local,
    threadgroup_position_in_grid: group,
    threads_per_grid: grid,
    threads_per_threadgroup: own,
    dispatch_threads_per_threadgroup: size,
    threadgroups_per_grid: byAxis((axis) => Math.ceil(grid[axis] / size[axis])),
    thread_index_in_threadgroup: index,
    thread_index_in_simdgroup: index % 32,
    simdgroup_index_in_threadgroup: Math.floor(index / 32),
    simdgroups_per_threadgroup: Math.ceil(product(own) / 32),
    dispatch_simdgroups_per_threadgroup: Math.ceil(product(size) / 32),
    threads_per_simdgroup: 32,
    thread_execution_width: 32,
    thread_index_in_quadgroup: index % 4,
    quadgroup_index_in_threadgroup: Math.floor(index / 4),
    quadgroups_per_threadgroup: Math.ceil(product(own) / 4),
  };
}

const roles = Object.entries(valuesAt([0, 0, 0], size));
const typed = (vectorTypes, scalarTypes) =>
  roles.flatMap(([role, value]) =>
    (Array.isArray(value) ? vectorTypes : scalarTypes).map((type) => [role, type]),
  );

describe.each([
  ["a specialized size", {}, [12, 12, 6], typed(["uint3", "ushort2", "uint"], ["uint", "ushort"])],
  ["a fixed size", { threadgroupSize: size }, [12, 12, 6], typed(["ushort3"], ["uint"])],
  ["an exact grid", { exactGrid: true }, [11, 9, 5], typed(["uint3"], ["uint"])],
  ["a split grid", { dispatchBase: true }, [18, 12, 9], typed(["uint3"], [])],
])("with %s", (_, options, grid, cases) => {
  test.each(cases)("%s as %s", async (role, typeName) => {
    const { llvm, lanes } = mslType(typeName);
    const source = kernel({
      args: [
        device("out", typeName),
        builtin("at", "uint3", "thread_position_in_grid"),
        builtin("value", typeName, role),
      ],
      body: `%scaled = mul <3 x i32> %at, <i32 1, i32 ${grid[0]}, i32 ${grid[0] * grid[1]}>
        ${times(3, (axis) => `%part${axis} = extractelement <3 x i32> %scaled, i32 ${axis}`).join("\n")}
        %row = add i32 %part1, %part2
        %index = add i32 %row, %part0
        ${store("%value", llvm, "%out", "%index")}
        ret void`,
    });
    // The spare elements would show a thread beyond the grid.
    const out = zeros(typeName, 2 * product(grid));
    await dispatch(translate(source, options), {
      buffers: [out],
      threadgroupSize: size,
      threads: grid,
      maxThreadgroupsAtOnce: options.dispatchBase && 2,
    });

    const expected = times(product(grid), (index) => {
      const position = [
        index % grid[0],
        Math.floor(index / grid[0]) % grid[1],
        Math.floor(index / (grid[0] * grid[1])),
      ];
      return [valuesAt(position, grid)[role]].flat().slice(0, lanes);
    });
    expect(unpack(typeName, out).flat()).toEqual([
      ...expected.flat(),
      ...Array(lanes * product(grid)).fill(0),
    ]);
  });
});
