// The inputs and results of vertex and fragment functions.

#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

using reference::Stage;

std::string copy(const std::string& to, const Type& type, const std::string& from) {
  return "  %" + to + " = freeze " + type.llvm() + " %" + from + "\n";
}

void addVertexCases(CaseList& cases) {
  for (const Type type : {"f32", "v3f32", "v4f16", "v2i32", "i16"})
    cases.add({"attribute_" + type.suffix,
               {"float4 vertex_input place", type.msl() + " vertex_input given"},
               copy("position", "v4f32", "place") + copy("varying", type, "given"),
               "",
               Stage::Vertex,
               {"float4 position position", type.msl() + " vertex_output varying"}},
              "");
  cases.add({"vertex_built_ins",
             {"uint vertex_id vertex", "ushort instance_id instance", "device float4 places"},
             R"(
  %at = getelementptr <4 x float>, ptr addrspace(1) %places, i32 %vertex
  %position = load <4 x float>, ptr addrspace(1) %at
  %size = uitofp i16 %instance to float
  %negated = sub i16 0, %instance)",
             "",
             Stage::Vertex,
             {"float4 position position", "float point_size size", "short vertex_output negated"}},
            "");
}

void addFragment(CaseList& cases, const std::string& name, std::vector<std::string> parameters,
                 const std::string& body, std::vector<std::string> results,
                 const std::string& hints = "") {
  cases.add({name, std::move(parameters), body, "", Stage::Fragment, std::move(results)}, hints);
}

void addInputCases(CaseList& cases) {
  const auto add = [&](const std::string& name, const Type& type, const std::string& attributes) {
    addFragment(cases, name + "_" + type.suffix, {type.msl() + " " + attributes + " given"},
                copy("color", type, "given"), {type.msl() + " render_target color"});
  };
  for (const Type type : {"v3f32", "v2f16"}) {
    add("perspective", type, "fragment_input center perspective");
    add("linear", type, "fragment_input center no_perspective");
    add("flat", type, "fragment_input flat");
  }
  add("flat", "v4i32", "fragment_input flat");
  add("flat", "i16", "fragment_input flat");
  add("position", "v4f32", "position center no_perspective");
  add("primitive", "i32", "primitive_id");
  addFragment(cases, "front_facing", {"bool front_facing front"},
              "  %color = select i1 %front, i16 -1, i16 2", {"short render_target color"});
  addFragment(
      cases, "framebuffer_fetch", {"float4 render_target first", "uint render_target second"},
      "  %halved = fmul <4 x float> %first, splat (float 0.5)\n  %next = add i32 %second, 1",
      {"float4 render_target halved", "uint render_target next"});
}

void addDerivativeCases(CaseList& cases) {
  for (const std::string function : {"dfdx", "dfdy", "fwidth"})
    for (const Type type : {"v2f32", "f16"})
      addFragment(
          cases, function + "_" + type.suffix,
          {type.msl() + " fragment_input center no_perspective given"},
          substitute("  %color = call ${T} @air." + function + "." + type.suffix + "(${T} %given)",
                     {{"T", type.llvm()}}),
          {type.msl() + " render_target color"});
}

void addOutputCases(CaseList& cases) {
  const std::string varying = "float fragment_input center perspective given";
  addFragment(cases, "discard_keeps_derivatives",
              {"float fragment_input center no_perspective given", "device uint count"}, R"(
  %isLow = fcmp olt float %given, 0.3125
  br i1 %isLow, label %low, label %done
low:
  call void @air.discard_fragment()
  br label %done
done:
  %before = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) %count, i32 1, i32 0, i32 2, i1 true)
  %color = call float @air.fwidth.f32(float %given))",
              {"float render_target color"}, "given = between(0, 9) / 9");
  addFragment(cases, "depth_output", {varying}, copy("depth", "f32", "given"),
              {"float depth depth_qualifier any depth"}, "given = between(-2, 10) / 8");
  addFragment(cases, "stencil_output", {"uint fragment_input flat given"},
              copy("stencil", "i32", "given"), {"uint stencil stencil"}, "given = between(0, 999)");
  addFragment(cases, "sample_mask_output", {varying, "uint fragment_input flat bits"},
              copy("color", "f32", "given") + copy("mask", "i32", "bits"),
              {"float render_target color", "uint sample_mask mask"}, "bits = between(0, 3)");
}

} // namespace

void addStageCases(CaseList& cases) {
  cases.beginGroup("stages");
  addVertexCases(cases);
  addInputCases(cases);
  addDerivativeCases(cases);
  addOutputCases(cases);
}

} // namespace metal2vulkan::differential
