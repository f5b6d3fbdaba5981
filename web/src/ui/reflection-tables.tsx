import type { Binding, Reflection, StageVariable, TypeLayout } from "metal2vulkan/worker";
import { typeNameOf } from "../preview/textures";

type Cell = [text: string, note: string] | string | number | null | undefined;

const maxMembers = 1000;

function Table({ title, head, rows }: { title: string; head: string[]; rows: Cell[][] }) {
  if (rows.length === 0) return null;
  return (
    <table>
      <caption>{title}</caption>
      <thead>
        <tr>
          {head.map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>
                {Array.isArray(cell) ? (
                  <>
                    {cell[0]}
                    <small>{cell[1]}</small>
                  </>
                ) : (
                  (cell ?? "–")
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function slotOf(binding: Binding): string {
  const { kind, metalIndex, member } = binding;
  if (binding.kind === "buffer" && binding.role) return "no slot";
  if (member) return `buffer(${member.bufferIndex}) + ${member.offset}`;
  return metalIndex === null ? "constexpr" : `${kind}(${metalIndex})`;
}

function typeOf(binding: Binding): string {
  const count = binding.count > 1 ? ` × ${binding.count}` : "";
  if (binding.kind === "buffer") return binding.layout.type + count;
  if (binding.kind === "texture") return `${typeNameOf(binding)}<${binding.sampleType}>${count}`;
  if (binding.kind === "color") return binding.sampleType;
  return (
    (binding.state ? `${binding.state.magFilter}, ${binding.state.addressMode[0]}` : "sampler") +
    count
  );
}

/** Offsets count from the start of the outermost struct, through the first element of an array. */
function memberRows({ members = [] }: TypeLayout, start: number, depth: number): Cell[][] {
  return members.flatMap((member) => [
    [
      "  ".repeat(depth) + member.name,
      member.arrayLength ? `${member.type}[${member.arrayLength}]` : member.type,
      start + member.offset,
      member.size * (member.arrayLength ?? 1),
    ],
    ...memberRows(member, start + member.offset, depth + 1),
  ]);
}

const variableRows = (variables: StageVariable[]): Cell[][] =>
  variables.map(({ name, type, location, builtin }) => [
    name || undefined,
    type,
    location ?? `[[${builtin ?? ""}]]`,
  ]);

/** What only some stages have. */
function stageRows({
  effect,
  tessellation,
  mesh,
  payload,
  tile,
  imageblock,
}: Reflection): Cell[][] {
  const planes = imageblock?.attachments.length
    ? `, in attachments ${imageblock.attachments.join(", ")}`
    : "";
  return [
    ["effect", effect],
    [
      "patch",
      tessellation && `${tessellation.patch}, ${tessellation.controlPoints} control points`,
    ],
    ["mesh", mesh && `${mesh.maxVertices} vertices, ${mesh.maxPrimitives} × ${mesh.topology}`],
    ["payload", payload && `${payload.length} bytes`],
    ["tile size", tile && (tile.size?.join(" × ") ?? "specialized")],
    ["imageblock", imageblock && imageblock.kind + planes],
  ].filter(([, value]) => value);
}

function otherRows(reflection: Reflection): Cell[][] {
  const { threadgroup, requires, entryPoint } = reflection;
  const needs = [
    ...requires.features,
    ...requires.properties,
    ...requires.extensions,
    ...requires.subgroupOperations,
    ...Object.entries(requires.limits).map(([name, least]) => `${name} ≥ ${least}`),
    ...(requires.subgroupSize ? [`subgroups of ${requires.subgroupSize}`] : []),
  ];
  const perThread = threadgroup?.memoryPerThread
    ? `, and ${threadgroup.memoryPerThread} a thread`
    : "";
  return [
    ["entry point", entryPoint],
    ...stageRows(reflection),
    ...(threadgroup
      ? [
          ["threadgroup size", threadgroup.size?.join(" × ") ?? "specialized"],
          ["threadgroup memory", `${threadgroup.memory} bytes${perThread}`],
          ...threadgroup.arguments.map(({ name, metalIndex, length }) => [
            `${name} [[threadgroup(${metalIndex})]]`,
            length === null ? "specialized" : `${length} bytes`,
          ]),
        ]
      : []),
    ["requires", needs.join("\n") || "nothing optional"],
  ];
}

export function ReflectionTables({ reflection }: { reflection: Reflection }) {
  const { bindings, inputs, outputs, constants, pushConstants, webgpu } = reflection;
  const { payload, imageblock, linkedFunctions = [] } = reflection;
  const structs = new Map(
    [...bindings.filter((it) => it.kind === "buffer"), payload, imageblock].flatMap((it) =>
      it?.layout.members ? [[it.layout.type, it.layout]] : [],
    ),
  );
  return (
    <div class="tables" tabIndex={0} role="group" aria-label="Reflection">
      <Table
        title="Bindings"
        head={["Name", webgpu ? "Group" : "Set", "Binding", "Type"]}
        rows={bindings.map((it) => [
          [it.name, slotOf(it)],
          it.set,
          it.binding,
          [typeOf(it), `${it.descriptorType}, ${it.access}`],
        ])}
      />
      {[...structs].map(([name, layout]) => {
        const rows = memberRows(layout, 0, 0);
        const rest = rows.length > maxMembers ? [[`and ${rows.length - maxMembers} more`]] : [];
        return (
          <Table
            key={name}
            title={`struct ${name}, ${layout.size} bytes`}
            head={["Member", "Type", "Offset", "Size"]}
            rows={[...rows.slice(0, maxMembers), ...rest]}
          />
        );
      })}
      <Table title="Inputs" head={["Name", "Type", "Location"]} rows={variableRows(inputs)} />
      <Table title="Outputs" head={["Name", "Type", "Location"]} rows={variableRows(outputs)} />
      <Table
        title={webgpu ? "Overrides" : "Specialization constants"}
        head={["Name", "Type", "Index", "Ids", "Defined id"]}
        rows={constants.map(({ name, type, index, ids, definedId }) => [
          name,
          type,
          index,
          ids.join(", "),
          definedId,
        ])}
      />
      <Table
        title={webgpu ? "Hidden values" : "Push constants"}
        head={["Role", "Slot", "Offset", "Size"]}
        rows={pushConstants.map(({ role, metalIndex, offset, size }) => [
          role,
          metalIndex,
          offset,
          size,
        ])}
      />
      <Table
        title="Linked functions"
        head={["Name", "Id"]}
        rows={linkedFunctions.map(({ name, id }) => [name, id])}
      />
      <Table title="Pipeline" head={["Property", "Value"]} rows={otherRows(reflection)} />
    </div>
  );
}
