#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

constexpr const char* kHints = "threads.x = 64; groups.x = 1; as bs cs = between(-8, 8) / 4";

std::vector<std::string> parametersOf(const Type& a, const Type& b, const Type& c) {
  return {"device " + a.msl() + " as",
          "device " + b.msl() + " bs",
          "device " + c.msl() + " cs",
          "device " + c.msl() + " results",
          "uint simdgroup_index_in_threadgroup group",
          "uint thread_index_in_threadgroup t"};
}

/// Each SIMD-group has 256 elements of every buffer, in rows of 12.
std::string place(const std::string& name, const Type& type) {
  return "\n  %" + name + ".at = getelementptr [256 x " + type.llvm() + "], ptr addrspace(1) %" +
         name + "s, i32 %group";
}

std::string matrix(const Type& type) { return "<64 x " + type.llvm() + ">"; }

constexpr const char* kPlain = "i64 12, <2 x i64> zeroinitializer, i1 false";

std::string load(const std::string& name, const Type& type, const std::string& layout = kPlain) {
  return place(name, type) +
         substitute("\n  %${N} = call ${M} @air.simdgroup_matrix_8x8_load.v64${S}.p1${S}(ptr "
                    "addrspace(1) %${N}.at, ${L})",
                    {{"N", name}, {"M", matrix(type)}, {"S", type.suffix}, {"L", layout}});
}

std::string store(const Type& type, const std::string& layout = kPlain) {
  return place("result", type) +
         substitute("\n  call void @air.simdgroup_matrix_8x8_store.v64${S}.p1${S}(${M} %d, ptr "
                    "addrspace(1) %result.at, ${L})",
                    {{"M", matrix(type)}, {"S", type.suffix}, {"L", layout}});
}

void addProducts(CaseList& cases) {
  const std::tuple<Type, Type, Type> products[] = {{"f32", "f32", "f32"},
                                                   {"f16", "f16", "f16"},
                                                   {"f16", "f16", "f32"},
                                                   {"f32", "bf16", "f32"},
                                                   {"bf16", "bf16", "bf16"}};
  for (const auto& [a, b, c] : products)
    cases.add({"multiply_accumulate." + a.suffix + "." + b.suffix + "." + c.suffix,
               parametersOf(a, b, c),
               load("a", a) + load("b", b) + load("c", c) +
                   substitute("\n  %d = call ${C} "
                              "@air.simdgroup_matrix_8x8_multiply_accumulate.v64${CS}.v64${AS}.v64$"
                              "{BS}.v64${CS}(${A} %a, ${B} %b, ${C} %c)",
                              {{"A", matrix(a)},
                               {"B", matrix(b)},
                               {"C", matrix(c)},
                               {"AS", a.suffix},
                               {"BS", b.suffix},
                               {"CS", c.suffix}}) +
                   store(c)},
              kHints);
}

void addMoves(CaseList& cases) {
  const std::vector<std::string> parameters = parametersOf("f32", "f32", "f32");
  const std::pair<std::string, std::string> layouts[] = {
      {"origin", "i64 12, <2 x i64> <i64 3, i64 1>, i1 false"},
      {"transposed", "i64 12, <2 x i64> <i64 3, i64 1>, i1 true"},
      {"strided", "<2 x i64> <i64 8, i64 8>, <2 x i64> <i64 1, i64 12>, <2 x i64> <i64 3, i64 1>"},
      {"strided_transposed",
       "<2 x i64> <i64 8, i64 8>, <2 x i64> <i64 12, i64 1>, <2 x i64> <i64 1, i64 3>"},
  };
  // A module has one form of the operands, so each kernel goes through the threads' own elements.
  const std::string elements =
      "\n  %pair.at = getelementptr <2 x float>, ptr addrspace(1) %bs, i32 %t";
  for (const auto& [name, layout] : layouts) {
    cases.add({"load." + name, parameters, load("a", "f32", layout) + elements + R"(
  %pair = shufflevector <64 x float> %a, <64 x float> poison, <2 x i32> <i32 0, i32 1>
  store <2 x float> %pair, ptr addrspace(1) %pair.at)"},
              kHints);
    cases.add({"store." + name, parameters,
               elements + R"(
  %pair = load <2 x float>, ptr addrspace(1) %pair.at
  %first = extractelement <2 x float> %pair, i32 0
  %second = extractelement <2 x float> %pair, i32 1
  %half = insertelement <64 x float> poison, float %first, i32 0
  %d = insertelement <64 x float> %half, float %second, i32 1)" +
                   store("f32", layout)},
              kHints);
  }
  for (const std::string kind : {"diag", "filled"})
    cases.add({"init_" + kind, parameters,
               R"(
  %value = load float, ptr addrspace(1) %as
  %d = call <64 x float> @air.simdgroup_matrix_8x8_init_)" +
                   kind + ".v64f32.f32(float %value)" + store("f32")},
              std::string(kHints) + "; as = 1.5");
}

/// A struct of matrices and a member after them, which a run-time offset may reach too.
void addLocal(CaseList& cases) {
  cases.add({"struct_of_matrices", parametersOf("f32", "f32", "f32"),
             R"(
  %local = alloca <{ [3 x <64 x float>], [6 x i16], [244 x i8] }>, align 256
  call void @llvm.memset.p0.i64(ptr align 256 %local, i8 0, i64 1024, i1 false))" +
                 load("a", "f32") + R"(
  %own = urem i32 %group, 3
  %own.at = getelementptr <64 x float>, ptr %local, i32 %own
  store <64 x float> %a, ptr %own.at, align 256
  %member.at = getelementptr i8, ptr %local, i32 778
  %short = trunc i32 %t to i16
  store i16 %short, ptr %member.at, align 2
  %slot = urem i32 %t, 2
  %slot.at = getelementptr [384 x i16], ptr %local, i32 %slot, i32 5
  %member = load i16, ptr %slot.at, align 2
  %kept = load <64 x float>, ptr %own.at, align 256
  %first = uitofp i16 %member to float
  %d = insertelement <64 x float> %kept, float %first, i32 0)" +
                 store("f32")},
            kHints);
}

void addCopies(CaseList& cases) {
  const std::string copyOut = R"(
  store ptr %event, ptr %events
  call void @air.wait_simdgroup_events(i32 1, ptr %events)
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %t
  %value = load float, ptr addrspace(3) %own
  %value.at = getelementptr float, ptr addrspace(1) %results, i32 %t
  store float %value, ptr addrspace(1) %value.at)";
  const auto add = [&](const std::string& name, const std::string& body) {
    cases.add({"async_copy." + name, parametersOf("f32", "f32", "f32"),
               R"(
  %events = alloca ptr
  %tile = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %group)" +
                   place("a", "f32") + body,
               "@tile = internal addrspace(3) global [64 x float] undef, align 16"},
              kHints);
  };
  add("1d", R"(
  %event = call ptr @air.simdgroup_async_copy_1d.p3i8.p1i8(i64 4, i64 4, ptr addrspace(3) %tile, ptr addrspace(1) %a.at, i64 32))" +
                copyOut);
  for (const auto& [name, mode] : {std::pair{"zero", "0"}, {"edge", "1"}})
    add(name, substitute(R"(
  %event = call ptr @air.simdgroup_async_copy_2d.p3i8.p1i8(i64 4, i64 4, ptr addrspace(3) %tile, i64 8, i64 1, <2 x i64> <i64 8, i64 4>, ptr addrspace(1) %a.at, i64 12, i64 1, <2 x i64> <i64 5, i64 3>, <2 x i64> zeroinitializer, i32 ${MODE}))",
                         {{"MODE", mode}}) +
                  copyOut);
  add("to_device", place("result", "f32") + R"(
  %value = uitofp i32 %t to float
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %t
  store float %value, ptr addrspace(3) %own
  call void @air.wg.barrier(i32 2, i32 1)
  %event = call ptr @air.simdgroup_async_copy_2d.p1i8.p3i8(i64 4, i64 4, ptr addrspace(1) %result.at, i64 12, i64 1, <2 x i64> <i64 5, i64 3>, ptr addrspace(3) %tile, i64 8, i64 1, <2 x i64> <i64 5, i64 3>, <2 x i64> zeroinitializer, i32 0))");
}

} // namespace

void addMatrixCases(CaseList& cases) {
  cases.beginGroup("matrices");
  addProducts(cases);
  addMoves(cases);
  addLocal(cases);
  addCopies(cases);
}

} // namespace metal2vulkan::differential
