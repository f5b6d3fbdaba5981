/** Compiles a case's GLSL with glslang, declaring its parameters and varyings from the reflection. */
import { glsl } from "../../gpu/support/glsl.js";

const extensions = [
  "GL_EXT_control_flow_attributes",
  "GL_EXT_shader_explicit_arithmetic_types",
  "GL_EXT_shader_16bit_storage",
  "GL_EXT_spirv_intrinsics",
  "GL_KHR_shader_subgroup_arithmetic",
];
const features = ["shaderInt16", "shaderInt64", "shaderFloat16", "storageBuffer16BitAccess"];
const types = { long: "int64_t", ulong: "uint64_t", float2: "vec2", float3: "vec3" };
const glslType = (type) => types[type] ?? type;

const isParameters = ({ layout }) => layout?.members?.length > 0 && !layout.type.includes("::");

/** A GLSL programmer keeps parameters in a uniform buffer. */
function parameters({ set, binding, layout }, source) {
  const members = layout.members
    .filter(({ name }) => new RegExp(`\\b${name}\\b`).test(source))
    .map(({ offset, type, name }) => `layout(offset = ${offset}) ${glslType(type)} ${name};`);
  return `layout(set = ${set}, binding = ${binding}) uniform Parameters { ${members.join(" ")} };`;
}

const varyingsOf = ({ inputs }) => inputs.filter(({ key }) => key);
const declare = (direction) => (it) =>
  `layout(location = ${it.location}) ${direction} ${glslType(it.type)} ${it.name};`;

/** `reflection` is that of the case's translation, whose bindings the GLSL shares. */
export function compileBaseline({ glsl: source, threadgroupSize }, reflection, subgroupSize) {
  const [x, y = 1] = [threadgroupSize].flat();
  const lines = [
    ...extensions.map((name) => `#extension ${name} : require`),
    `#define SUBGROUP_SIZE ${subgroupSize}`,
    x ? `layout(local_size_x = ${x}, local_size_y = ${y}) in;` : "",
    ...varyingsOf(reflection).map(declare("in")),
    ...reflection.bindings.filter(isParameters).map((binding) => parameters(binding, source)),
    source,
  ];
  return glsl(reflection.stage, lines.join("\n"), {
    ...reflection,
    bindings: reflection.bindings.map((binding) =>
      isParameters(binding) ? { ...binding, descriptorType: "uniform_buffer" } : binding,
    ),
    constants: [],
    pushConstants: [],
    threadgroup: x ? { size: [x, y, 1], memory: 0, arguments: [] } : reflection.threadgroup,
    requires: { ...reflection.requires, features },
  });
}

/** Covers the target once for each instance. A varying is an expression of `corner`, from 0 to 1. */
export function compileVertexStage({ varyings }, reflection) {
  const outputs = varyingsOf(reflection);
  return glsl(
    "vertex",
    `${outputs.map(declare("out")).join("\n")}
    void main() {
      vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2;
      gl_Position = vec4(2 * corner - 1, 0, 1);
      ${outputs.map(({ name }) => `${name} = ${varyings[name]};`).join("\n")}
    }`,
  );
}
