#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

const Type kWholeTypes[] = {"v4i8", "v3i16", "i32", "i64"};

std::string splat(const Type& type, long value) {
  const std::string number = std::to_string(value);
  return type.lanes() == 1 ? number : "splat (i" + std::to_string(type.bits()) + " " + number + ")";
}

void addLibrary(CaseList& cases, const Type& type) {
  const std::string bits = std::to_string(type.bits());
  const std::string field = "between(0, " + bits + " / 2)";
  for (const std::string sign : {"s", "u"}) {
    const auto name = [&](const std::string& stem) {
      return "air." + stem + "." + sign + "." + type.suffix;
    };
    cases.addCall(name("abs"), {type}, type);
    for (const char* stem :
         {"abs_diff", "add_sat", "sub_sat", "hadd", "rhadd", "min", "max", "mul_hi"})
      cases.addCall(name(stem), {type, type}, type);
    for (const char* stem : {"min3", "max3", "median3", "mad_hi", "mad_sat"})
      cases.addCall(name(stem), {type, type, type}, type);
    cases.addCall(name("clamp"), {type, type, type}, type,
                  "zs = between(20, 120); ys = between(" + std::string(sign == "s" ? "-100" : "0") +
                      ", 20)");
    cases.addCall(name("extract_bits"), {type, "i32", "i32"}, type,
                  "ys = if(i % 8, " + field + ", 0); zs = if(i % 8, " + field + ", " + bits + ")");
  }
  cases.addCall("air.insert_bits.u." + type.suffix, {type, type, "i32", "i32"}, type,
                "zs = if(i % 8, " + field + ", 0); ws = if(i % 8, " + field + ", " + bits + ")");
  for (const std::string stem : {"clz", "ctz"})
    cases.addCall("air." + stem + "." + type.suffix, {type}, type, "", ", i1 false");
  for (const std::string stem : {"popcount", "reverse_bits"})
    cases.addCall("air." + stem + "." + type.suffix, {type}, type);
  cases.addCall("air.rotate." + type.suffix, {type, type}, type);
}

void addLlvmFunctions(CaseList& cases, const Type& type) {
  const auto name = [&](const std::string& stem) { return "llvm." + stem + "." + type.suffix; };
  for (const char* stem :
       {"smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"})
    cases.addCall(name(stem), {type, type}, type);
  for (const char* stem : {"fshl", "fshr"})
    cases.addCall(name(stem), {type, type, type}, type);
  for (const char* stem : {"abs", "ctlz", "cttz"})
    cases.addCall(name(stem), {type}, type, "", ", i1 false");
  for (const char* stem : {"ctpop", "bitreverse"})
    cases.addCall(name(stem), {type}, type);
  if (type.bits() % 16 == 0)
    cases.addCall(name("bswap"), {type}, type);
}

void addOverflows(CaseList& cases, const Type& type) {
  for (const std::string stem : {"sadd", "uadd", "ssub", "usub", "smul", "umul"})
    cases.addElementwise("llvm." + stem + ".with.overflow." + type.suffix, {type, type}, type,
                         substitute(R"(
  %pair = call { ${T}, i1 } @llvm.${F}.with.overflow.${T}(${T} %x, ${T} %y)
  %value = extractvalue { ${T}, i1 } %pair, 0
  %overflowed = extractvalue { ${T}, i1 } %pair, 1
  %mask = sext i1 %overflowed to ${T}
  %result = xor ${T} %value, %mask)",
                                    {{"T", type.llvm()}, {"F", stem}}));
}

void addInstructions(CaseList& cases, const Type& type) {
  const std::map<std::string, std::string> words = {
      {"T", type.llvm()},       {"B", type.withLane("i1").llvm()},
      {"ZERO", splat(type, 0)}, {"ONE", splat(type, 1)},
      {"ALL", splat(type, -1)}, {"BITS", splat(type, type.bits())}};
  const auto add = [&](const std::string& name, const std::string& body) {
    cases.addElementwise(name + "." + type.suffix, {type, type}, type, substitute(body, words));
  };
  for (const std::string operation : {"add", "sub", "mul"})
    add(operation, "  %result = " + operation + " ${T} %x, %y");
  for (const std::string operation : {"shl", "lshr", "ashr"})
    add(operation,
        "  %amount = urem ${T} %y, ${BITS}\n  %result = " + operation + " ${T} %x, %amount");
  for (const std::string operation : {"udiv", "urem", "sdiv", "srem"})
    add(operation, R"(  %isZero = icmp eq ${T} %y, ${ZERO}
  %isMinusOne = icmp eq ${T} %y, ${ALL}
  %isBad = or ${B} %isZero, %isMinusOne
  %divisor = select ${B} %isBad, ${T} ${ONE}, ${T} %y
  %result = )" + operation +
                       " ${T} %x, %divisor");
  // The sum wraps first, so stale high bits would show.
  for (const std::string predicate : {"eq", "ult", "slt", "sge"})
    add("icmp_" + predicate,
        "  %sum = add ${T} %x, %y\n  %holds = icmp " + predicate + R"( ${T} %sum, %y
  %result = sext ${B} %holds to ${T})");
}

} // namespace

void addIntegerCases(CaseList& cases) {
  cases.beginGroup("integers");
  for (const Type& type : kWholeTypes) {
    addLibrary(cases, type);
    addLlvmFunctions(cases, type);
    addInstructions(cases, type);
  }
  for (const Type type : {"i3", "i24", "i40", "v8i32"})
    addInstructions(cases, type);
  for (const Type type : {"i24", "i40", "v8i16"})
    addLlvmFunctions(cases, type);
  for (const Type type : {"i16", "i24", "i32", "i40", "i64"})
    addOverflows(cases, type);
  for (const auto& [sign, range] :
       {std::pair<std::string, std::string>{"s", "between(-8388608, 8388607)"},
        {"u", "between(0, 16777215)"}}) {
    cases.addCall("air.mul24." + sign + ".i32", {"i32", "i32"}, "i32", "xs ys = " + range);
    cases.addCall("air.mad24." + sign + ".i32", {"i32", "i32", "i32"}, "i32", "xs ys = " + range);
  }
  for (const std::string stem : {"all", "any"})
    cases.addCall("air." + stem + ".v3i1", {"v3i1"}, "i1");
  cases.addElementwise("logic.v4i1", {"v4i1", "v4i1", "v4i1"}, "v4i1",
                       R"(  %sum = add <4 x i1> %x, %y
  %below = icmp slt <4 x i1> %sum, %z
  %result = select <4 x i1> %x, <4 x i1> %below, <4 x i1> %z)");
  cases.addElementwise("dynamic_lanes.v8i32", {"v8i32", "i3", "i3"}, "v8i32",
                       R"(  %from = zext i3 %y to i32
  %to = zext i3 %z to i32
  %lane = extractelement <8 x i32> %x, i32 %from
  %result = insertelement <8 x i32> %x, i32 %lane, i32 %to)");
  cases.addElementwise("shuffle.v4i32", {"v4i32", "v4i32"}, "v4i32",
                       "  %result = shufflevector <4 x i32> %x, <4 x i32> %y, <4 x i32> <i32 3, "
                       "i32 4, i32 0, i32 6>");
}

} // namespace metal2vulkan::differential
