#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

struct Function {
  std::string name;
  size_t operands = 1;
  /// Where its fast form is defined.
  std::string domain = "between(-6000, 6000) / 1000";
};

constexpr const char* kPositive = "between(1, 9000) / 1000";
constexpr const char* kUnit = "between(-999, 999) / 1000";

const Function kFunctions[] = {
    {"acos", 1, kUnit},
    {"acosh", 1, "between(1001, 9000) / 1000"},
    {"asin", 1, kUnit},
    {"asinh"},
    {"atan"},
    {"atan2", 2},
    {"atanh", 1, kUnit},
    {"ceil"},
    {"copysign", 2},
    {"cos"},
    {"cosh"},
    {"cospi"},
    {"exp"},
    {"exp2"},
    {"exp10"},
    {"fabs"},
    {"fdim", 2},
    {"floor"},
    {"fmax", 2},
    {"fmax3", 3},
    {"fmedian3", 3},
    {"fmin", 2},
    {"fmin3", 3},
    {"fmod", 2, kPositive},
    {"fract"},
    {"log", 1, kPositive},
    {"log2", 1, kPositive},
    {"log10", 1, kPositive},
    {"pow", 2, kPositive},
    {"powr", 2, kPositive},
    {"rint"},
    {"round"},
    {"rsqrt", 1, kPositive},
    {"saturate"},
    {"sin"},
    {"sinh"},
    {"sinpi"},
    {"sqrt", 1, kPositive},
    {"tan"},
    {"tanh"},
    {"tanpi"},
    {"trunc"},
};

std::vector<Type> times(size_t count, const Type& type) { return {count, type}; }

void addLibrary(CaseList& cases) {
  for (const Function& function : kFunctions) {
    for (const Type type : {"f32", "v3f16"})
      cases.addCall("air." + function.name + "." + type.suffix, times(function.operands, type),
                    type);
    cases.addCall("air.fast_" + function.name + ".v2f32", times(function.operands, "v2f32"),
                  "v2f32", "xs ys zs = " + function.domain);
  }
  for (const Type type : {"f32", "v4f16"}) {
    const auto name = [&](const std::string& stem) { return "air." + stem + "." + type.suffix; };
    cases.addCall(name("sign"), {type}, type);
    cases.addCall(name("nextafter"), {type, type}, type);
    cases.addCall(name("fma"), times(3, type), type);
    cases.addCall(name("mix"), times(3, type), type,
                  "xs ys = between(-900, 900) / 64; zs = between(0, 100) / 100");
    cases.addCall(name("clamp"), times(3, type), type,
                  "ys = between(-4, 1) / 2; zs = between(1, 600) / 2");
    cases.addCall(name("ldexp"), {type, type.withLane("i32")}, type,
                  "ys = any(between(-30, 30), between(-300, 300), 2147483647, -2147483648)");
  }
  for (const std::string name : {"exp", "fabs", "floor", "fract", "round", "sign", "sin", "sqrt"})
    for (const Type type : {"v2bf16", "v8f32"})
      cases.addCall("air." + name + "." + type.suffix, {type}, type);
  for (const Type type : {"v2f32", "v3f32", "v4f16"})
    cases.addCall("air.dot." + type.suffix, {type, type}, type.suffix.substr(2),
                  "xs ys = between(-900, 900) / 100");
  cases.addElementwise("ilogb.f32", {"f32"}, "i32",
                       "  %result = call i32 @___metal_ilogb_float(float %x)");
}

/// The result that is returned and the one that is stored each get a kernel.
void addTwoResults(CaseList& cases, const std::string& function, const Type& type,
                   const Type& second, const std::string& hints = "") {
  const std::string call =
      substitute(R"(  %slot = alloca ${SECOND}
  %first = call ${T} @${F}(${T} %x, ptr %slot)
  %second = load ${SECOND}, ptr %slot
)",
                 {{"T", type.llvm()}, {"SECOND", second.llvm()}, {"F", function}});
  cases.addElementwise(function + ".returned", {type}, type,
                       call + "  %result = freeze " + type.llvm() + " %first", hints);
  cases.addElementwise(function + ".stored", {type}, second,
                       call + "  %result = freeze " + second.llvm() + " %second", hints);
}

void addInstructions(CaseList& cases) {
  for (const Type type : {"f32", "v3f16", "bf16", "v4bf16", "v16f32"}) {
    for (const std::string operation : {"fadd", "fsub", "fmul", "fdiv"})
      cases.addElementwise(operation + "." + type.suffix, {type, type}, type,
                           "  %result = " + operation + " " + type.llvm() + " %x, %y");
    cases.addElementwise("fneg." + type.suffix, {type}, type,
                         "  %result = fneg " + type.llvm() + " %x");
    cases.addCall("llvm.fmuladd." + type.suffix, times(3, type), type);
  }
  cases.addElementwise("frem.f32", {"f32", "f32"}, "f32", "  %result = frem float %x, %y");
  for (const Type type : {"f32", "f16", "bf16"}) {
    std::string body = "  %bits0 = add i32 0, 0\n";
    int count = 0;
    for (const char* predicate : {"oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt",
                                  "uge", "ult", "ule", "une", "uno"}) {
      body += substitute(R"(  %${P} = fcmp ${P} ${T} %x, %y
  %${P}.bit = select i1 %${P}, i32 ${BIT}, i32 0
  %bits${NEXT} = or i32 %bits${N}, %${P}.bit
)",
                         {{"P", predicate},
                          {"T", type.llvm()},
                          {"BIT", std::to_string(1 << count)},
                          {"N", std::to_string(count)},
                          {"NEXT", std::to_string(count + 1)}});
      ++count;
    }
    cases.addElementwise("fcmp." + type.suffix, {type, type}, "i32",
                         body + "  %result = freeze i32 %bits14");
  }
}

void addLlvmFunctions(CaseList& cases) {
  for (const char* name : {"ceil", "cos", "exp", "exp2", "fabs", "floor", "log", "log2",
                           "nearbyint", "rint", "round", "roundeven", "sin", "sqrt", "trunc"})
    cases.addCall("llvm." + std::string(name) + ".f32", {"f32"}, "f32");
  for (const char* name : {"copysign", "maximum", "maxnum", "minimum", "minnum", "pow"})
    cases.addCall("llvm." + std::string(name) + ".f32", {"f32", "f32"}, "f32");
  cases.addCall("llvm.fma.f32", times(3, "f32"), "f32");
}

/// The comparison takes both zeros for equal, so these turn the sign into a number.
void addSignedZeros(CaseList& cases) {
  for (const std::string name : {"ceil", "floor", "trunc", "round", "rint", "fabs", "sign"})
    cases.addElementwise("sign_of." + name, {"f32"}, "f32",
                         "  %value = call float @air." + name + R"(.f32(float %x)
  %result = call float @air.copysign.f32(float 1.0, float %value))",
                         "xs = between(-6, 6) / 4 * any(1, -1)");
}

} // namespace

void addMathCases(CaseList& cases) {
  cases.beginGroup("math");
  addLibrary(cases);
  addTwoResults(cases, "air.sincos.f32", "f32", "f32");
  addTwoResults(cases, "air.fast_sincos.v2f32", "v2f32", "v2f32",
                "xs = between(-3000, 3000) / 1000");
  addTwoResults(cases, "air.modf.v2f32", "v2f32", "v2f32");
  addTwoResults(cases, "air.modf.v3f16", "v3f16", "v3f16");
  addTwoResults(cases, "air.frexp.v2f16", "v2f16", "v2i32");
  addTwoResults(cases, "___metal_frexp_float", "f32", "i32");
  addInstructions(cases);
  addLlvmFunctions(cases);
  addSignedZeros(cases);
}

} // namespace metal2vulkan::differential
