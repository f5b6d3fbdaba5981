#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

/// An array element, and one value inside it.
struct Layout {
  std::string name;
  std::string element;
  unsigned size;
  unsigned elementAlignment;
  /// Indices from the element to the value; `%pick` is 0 or 1.
  std::string path;
  Type value;
  unsigned alignment;
};

constexpr const char* kNested =
    "{ i8, [2 x { [3 x half], i8, <3 x half> }], [3 x float], <3 x float> }";

const Layout kLayouts[] = {
    {"packed_float3", "[3 x float]", 12, 4, "", "v3f32", 4},
    {"packed_float4", "{ float, [4 x float] }", 20, 4, ", i32 1", "v4f32", 4},
    {"packed_half3", "[3 x half]", 6, 2, "", "v3f16", 2},
    {"packed_half4", "{ half, [4 x half] }", 10, 2, ", i32 1", "v4f16", 2},
    {"packed_short3", "[3 x i16]", 6, 2, "", "v3i16", 2},
    {"packed_uchar3", "[3 x i8]", 3, 1, "", "v3i8", 1},
    {"float3", "<3 x float>", 16, 16, "", "v3f32", 16},
    {"half3", "<3 x half>", 8, 8, "", "v3f16", 8},
    {"bfloat3", "<3 x bfloat>", 8, 8, "", "v3bf16", 8},
    {"uchar3", "<3 x i8>", 4, 4, "", "v3i8", 4},
    {"long3", "<3 x i64>", 32, 32, "", "v3i64", 32},
    {"float3x3", "{ [3 x <3 x float>] }", 48, 16, ", i32 0, i32 %pick", "v3f32", 16},
    {"half3x3", "{ [3 x <3 x half>] }", 24, 8, ", i32 0, i32 %pick", "v3f16", 8},
    {"one_byte", "[3 x i8]", 3, 1, ", i32 %pick", "i8", 1},
    {"unaligned_int", "<{ i8, i32 }>", 5, 1, ", i32 1", "i32", 1},
    {"unaligned_long", "<{ i16, i64 }>", 10, 2, ", i32 1", "i64", 2},
    {"nested_packed", kNested, 80, 16, ", i32 1, i32 %pick, i32 0", "v3f16", 2},
    {"nested_padded", kNested, 80, 16, ", i32 1, i32 %pick, i32 2", "v3f16", 8},
};

constexpr const char* kPrologue = R"(
  %pick = and i32 %i, 1
  %neighbour = xor i32 %i, 33
  %value.at = getelementptr ${V}, ptr addrspace(1) %values, i32 %i
  %value = load ${V}, ptr addrspace(1) %value.at
  %before.at = getelementptr ${E}, ptr addrspace(1) %before, i32 %i
  %after.at = getelementptr ${E}, ptr addrspace(1) %after, i32 %i
  %loaded.at = getelementptr ${V}, ptr addrspace(1) %loaded, i32 %i)";

/// Each thread stores into its own element and loads from another's. All bytes are then compared.
constexpr const char* kDevice = R"(
  %to = getelementptr ${E}, ptr addrspace(1) %after, i32 %i${PATH}
  store ${V} %value, ptr addrspace(1) %to, align ${ALIGN}
  %from = getelementptr ${E}, ptr addrspace(1) %before, i32 %neighbour${PATH}
  %seen = load ${V}, ptr addrspace(1) %from, align ${ALIGN}
  store ${V} %seen, ptr addrspace(1) %loaded.at)";

constexpr const char* kConstant = R"(
  %from = getelementptr ${E}, ptr addrspace(2) %table, i32 %neighbour${PATH}
  %seen = load ${V}, ptr addrspace(2) %from, align ${ALIGN}
  store ${V} %seen, ptr addrspace(1) %loaded.at)";

constexpr const char* kThreadgroup = R"(
  %own = getelementptr ${E}, ptr addrspace(3) @shared, i32 %i
  call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) align ${EALIGN} %own, ptr addrspace(1) align ${EALIGN} %before.at, i64 ${SIZE}, i1 false)
  call void @air.wg.barrier(i32 2, i32 1)
  %to = getelementptr ${E}, ptr addrspace(3) @shared, i32 %i${PATH}
  store ${V} %value, ptr addrspace(3) %to, align ${ALIGN}
  call void @air.wg.barrier(i32 2, i32 1)
  %from = getelementptr ${E}, ptr addrspace(3) @shared, i32 %neighbour${PATH}
  %seen = load ${V}, ptr addrspace(3) %from, align ${ALIGN}
  store ${V} %seen, ptr addrspace(1) %loaded.at
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) align ${EALIGN} %after.at, ptr addrspace(3) align ${EALIGN} %own, i64 ${SIZE}, i1 false))";

constexpr const char* kThread = R"(
  %local = alloca [2 x ${E}], align ${EALIGN}
  %second = getelementptr ${E}, ptr %local, i32 1
  call void @llvm.memcpy.p0.p1.i64(ptr align ${EALIGN} %local, ptr addrspace(1) align ${EALIGN} %before.at, i64 ${SIZE}, i1 false)
  call void @llvm.memcpy.p0.p1.i64(ptr align ${EALIGN} %second, ptr addrspace(1) align ${EALIGN} %before, i64 ${SIZE}, i1 false)
  %half = lshr i32 %i, 1
  %stored = and i32 %half, 1
  %to = getelementptr ${E}, ptr %local, i32 %stored${PATH}
  store ${V} %value, ptr %to, align ${ALIGN}
  %from = getelementptr ${E}, ptr %local, i32 %pick${PATH}
  %seen = load ${V}, ptr %from, align ${ALIGN}
  store ${V} %seen, ptr addrspace(1) %loaded.at
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) align ${EALIGN} %after.at, ptr align ${EALIGN} %second, i64 ${SIZE}, i1 false))";

void addByteMoves(CaseList& cases) {
  const std::vector<std::string> parameters = {"device uchar from", "device uchar to",
                                               "device uint lengths",
                                               "uint thread_position_in_grid i"};
  const std::string prologue = R"(
  %length.at = getelementptr i32, ptr addrspace(1) %lengths, i32 %i
  %length32 = load i32, ptr addrspace(1) %length.at
  %length = zext i32 %length32 to i64
  %source = getelementptr [23 x i8], ptr addrspace(1) %from, i32 %i
  %target = getelementptr [19 x i8], ptr addrspace(1) %to, i32 %i
)";
  const std::string hints =
      "threads.x = 64; groups.x = 1; lengths = between(0, 16); from to = random";
  cases.add({"memcpy", parameters,
             prologue + "  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %target, ptr "
                        "addrspace(1) %source, i64 %length, i1 false)"},
            hints);
  cases.add({"memset", parameters, prologue + R"(  %byte = trunc i32 %i to i8
  call void @llvm.memset.p1.i64(ptr addrspace(1) %target, i8 %byte, i64 %length, i1 false))"},
            hints);
  cases.add({"memmove", parameters, prologue + R"(  %shift = and i32 %i, 3
  %moved = getelementptr i8, ptr addrspace(1) %target, i32 %shift
  %fixed = getelementptr i8, ptr addrspace(1) %target, i32 2
  call void @llvm.memmove.p1.p1.i64(ptr addrspace(1) %moved, ptr addrspace(1) %fixed, i64 %length, i1 false))"},
            hints);
}

} // namespace

void addLayoutCases(CaseList& cases) {
  cases.beginGroup("layouts");
  for (const Layout& layout : kLayouts) {
    const std::map<std::string, std::string> words = {
        {"E", layout.element},
        {"V", layout.value.llvm()},
        {"PATH", layout.path},
        {"SIZE", std::to_string(layout.size)},
        {"ALIGN", std::to_string(layout.alignment)},
        {"EALIGN", std::to_string(layout.elementAlignment)}};
    for (const auto& [space, body] : {std::pair<std::string, std::string>{"device", kDevice},
                                      {"constant", kConstant},
                                      {"threadgroup", kThreadgroup},
                                      {"thread", kThread}})
      cases.add(
          {layout.name + "." + space,
           {"device " + layout.value.msl() + " values", "device uchar before", "device uchar after",
            "device " + layout.value.msl() + " loaded", "constant uchar table",
            "uint thread_position_in_grid i"},
           substitute(kPrologue + body, words),
           substitute("@shared = internal addrspace(3) global [64 x ${E}] undef, align ${EALIGN}",
                      words)},
          "threads.x = 64; groups.x = 1; values before table = random");
  }
  addByteMoves(cases);
}

} // namespace metal2vulkan::differential
