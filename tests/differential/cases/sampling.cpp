// Samples in fragment functions: each way to choose a level, on each shape.

#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

struct Shape {
  /// As in `air.sample_texture_2d_array`.
  std::string name;
  std::string declared;
  Type point;
  /// With its flag.
  std::string offset;
};

/// Linear, repeating, and passing when the given depth is less.
constexpr const char* kComparingSampler = "inttoptr (i64 -9188470239254197614 to ptr addrspace(2))";

void addSample(CaseList& cases, const Shape& shape, const std::string& name,
               const std::string& function, const std::string& operands) {
  const bool isDepth = shape.declared.starts_with("depth");
  const bool compares = function.contains("compare");
  const Type texel = isDepth && !function.starts_with("gather") ? "f32" : "v4f32";
  const std::string point = shape.point.msl() + " fragment_input center no_perspective ";
  const std::string body =
      substitute("  %pair = call { ${T}, i8 } @air." + function + "." + texel.suffix +
                     "(ptr addrspace(1) %source, ptr addrspace(2) " +
                     (compares ? kComparingSampler : "%state") + (isDepth ? ", i32 1" : "") +
                     ", ${P} %point" + (shape.name.ends_with("array") ? ", i32 %layer" : "") +
                     (compares ? ", float %amount" : "") + operands +
                     ", i32 0)\n  %color = extractvalue { ${T}, i8 } %pair, 0",
                 {{"T", texel.llvm()}, {"P", shape.point.llvm()}});
  cases.add({name + "_" + shape.name,
             {shape.declared + "<float, sample> source", "sampler state", point + "point",
              point + "across", point + "down", "float fragment_input flat amount",
              "uint fragment_input flat layer"},
             body,
             "",
             reference::Stage::Fragment,
             {texel.msl() + " render_target color"}},
            std::string("source.x source.y source.z = 8; source.levels = 3; layer = between(0, 2)\n"
                        "source = between(0, 64) / 64; amount = between(1, 100) / 101\n"
                        "across down = between(-40, 40) / 97\n") +
                (!shape.name.contains("cube")
                     ? "point = between(-40, 140) / 101"
                     : "point = at((i + down(i, 12)) % 4, 0, 1, -2, 0) + between(-70, 70) / 101"));
}

} // namespace

void addSamplingCases(CaseList& cases) {
  cases.beginGroup("sampling");
  const std::string flat = ", i1 true, <2 x i32> <i32 1, i32 -2>";
  for (const Shape& shape : std::vector<Shape>{
           {"texture_2d", "texture2d", "v2f32", flat},
           {"texture_2d_array", "texture2d_array", "v2f32", flat},
           {"texture_3d", "texture3d", "v3f32", ", i1 true, <3 x i32> <i32 -1, i32 0, i32 3>"},
           {"texture_cube", "texturecube", "v3f32", ""},
           {"texture_cube_array", "texturecube_array", "v3f32", ""},
           {"depth_2d", "depth2d", "v2f32", flat}}) {
    const std::string sample = "sample_" + shape.name;
    addSample(cases, shape, "implicit", sample, shape.offset + ", i1 false, float 0.0, float 0.0");
    addSample(cases, shape, "bias", sample, shape.offset + ", i1 false, float %amount, float 0.0");
    addSample(cases, shape, "level", sample, shape.offset + ", i1 true, float %amount, float 0.0");
    addSample(cases, shape, "gradients", sample + "_grad",
              ", ${P} %across, ${P} %down, float 0.0" + shape.offset);
    if (shape.declared.starts_with("depth")) {
      addSample(cases, shape, "compare", "sample_compare_" + shape.name,
                shape.offset + ", i1 true, float 0.0, float 0.0");
      addSample(cases, shape, "gather_compare", "gather_compare_" + shape.name, shape.offset);
    } else if (shape.name != "texture_3d") {
      addSample(cases, shape, "gather", "gather_" + shape.name, shape.offset + ", i32 2");
    }
  }
}

} // namespace metal2vulkan::differential
