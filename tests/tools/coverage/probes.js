/** Finds what each target does with a built-in, by translating a function that uses it. */
import { createTranslator, TranslationError } from "metal2vulkan";
import { airModule, builtin, color, device, operands } from "../../gpu/support/air.js";
import { mslType } from "../../gpu/support/types.js";

const translator = await createTranslator();

/** The translation, or undefined for a refusal. */
function attempt(description, target) {
  const library = translator.open(airModule({ functions: [{ name: "probe", ...description }] }));
  try {
    return library.translate("probe", { target });
  } catch (error) {
    if (error instanceof TranslationError) return undefined;
    throw error;
  } finally {
    library.close();
  }
}

const usualResult = {
  vertex: builtin("all", "float4", "position"),
  fragment: color("all", "float4", 0),
};

const patch = `!{${operands("air.patch", "quad", "air.patch_control_point", 4)}}`;

function reading(stage, role, type) {
  if (stage === "post-tessellation")
    return { ...reading("vertex", role, type), attributes: [patch] };
  const { llvm } = mslType(type);
  const args = [builtin("value", type, role)];
  const body = `%real = ${type === "float" ? "fneg float %value" : `uitofp ${llvm} %value to float`}
    %all = insertelement <4 x float> zeroinitializer, float %real, i32 0`;
  if (stage !== "kernel")
    return { stage, args, outputs: [usualResult[stage]], body: `${body}\nreturn` };
  const stored = `${body}\nstore float %real, ptr addrspace(1) %out\nret void`;
  return { stage, args: [...args, device("out", "float")], body: stored };
}

function writing(stage, role, type) {
  const others = role === "position" ? [] : [usualResult[stage]];
  const body = `%all = freeze <4 x float> zeroinitializer
    %value = freeze ${mslType(type).llvm} zeroinitializer
    return`;
  return { stage, outputs: [...others, builtin("value", type, role)], body };
}

/** What WGSL makes of the first type that SPIR-V takes; undefined if that is no built-in. */
function inWgsl(descriptions, list, role) {
  const known = descriptions.find((description) =>
    attempt(description, "spirv")?.reflection[list].some((it) => it.builtin === role),
  );
  if (!known) return undefined;
  const translation = attempt(known, "wgsl");
  if (!translation) return "no";
  return translation.diagnostics.length > 0 ? "with a warning" : "yes";
}

export const probeArgument = (stage, role) =>
  inWgsl(
    ["uint", "float", "bool"].map((type) => reading(stage, role, type)),
    "inputs",
    role,
  );

export const probeResult = (stage, role) =>
  inWgsl(
    ["uint", "float", "float4"].map((type) => writing(stage, role, type)),
    "outputs",
    role,
  );
