#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

/// A type with its kind: `f`, `s` or `u`.
struct Number {
  std::string kind;
  Type type;
};

void addConvert(CaseList& cases, const Number& to, const Number& from,
                const std::string& mode = "") {
  cases.addCall("air.convert." + to.kind + "." + to.type.suffix + "." + from.kind + "." +
                    from.type.suffix + mode,
                {from.type}, to.type);
}

void addConverts(CaseList& cases) {
  const Number numbers[] = {{"f", "v2f32"}, {"f", "v2f16"}, {"f", "v2bf16"}, {"u", "v2i1"},
                            {"s", "v2i8"},  {"u", "v2i8"},  {"s", "v2i16"},  {"u", "v2i16"},
                            {"s", "v2i32"}, {"u", "v2i32"}, {"s", "v2i64"},  {"u", "v2i64"}};
  for (const Number& to : numbers)
    for (const Number& from : numbers)
      if (to.type.suffix != from.type.suffix && (to.kind != "s" || from.kind == "f"))
        addConvert(cases, to, from);
  for (const char* mode : {".rte", ".rtz", ".rtp", ".rtn"}) {
    addConvert(cases, {"s", "i32"}, {"f", "f32"}, mode);
    addConvert(cases, {"f", "f32"}, {"s", "i32"}, mode);
    addConvert(cases, {"f", "f32"}, {"u", "i64"}, mode);
    addConvert(cases, {"f", "f16"}, {"s", "i32"}, mode);
    addConvert(cases, {"f", "f16"}, {"f", "f32"}, mode);
  }
  addConvert(cases, {"u", "i8"}, {"s", "i32"}, ".sat");
  addConvert(cases, {"s", "i16"}, {"u", "i64"}, ".sat");
  addConvert(cases, {"s", "i32"}, {"u", "i32"}, ".sat");
  addConvert(cases, {"u", "i8"}, {"f", "f32"}, ".rte.sat");
}

void addCasts(CaseList& cases) {
  const std::tuple<std::string, Type, Type> casts[] = {
      {"fptrunc", "f32", "f16"},      {"fptrunc", "v4f32", "v4bf16"}, {"fpext", "v3f16", "v3f32"},
      {"fpext", "bf16", "f32"},       {"fptosi", "f32", "i32"},       {"fptosi", "f32", "i64"},
      {"fptosi", "f16", "i8"},        {"fptoui", "f32", "i32"},       {"fptoui", "f32", "i64"},
      {"sitofp", "i64", "f32"},       {"sitofp", "i8", "f16"},        {"sitofp", "i24", "f32"},
      {"sitofp", "i1", "f32"},        {"uitofp", "i64", "f32"},       {"uitofp", "i32", "f16"},
      {"uitofp", "i40", "f32"},       {"sext", "i3", "i32"},          {"sext", "i24", "i40"},
      {"sext", "i40", "i64"},         {"sext", "v4i8", "v4i64"},      {"zext", "i24", "i64"},
      {"trunc", "i64", "i40"},        {"trunc", "i40", "i3"},         {"trunc", "v3i32", "v3i1"},
      {"bitcast", "v4i8", "i32"},     {"bitcast", "i64", "v4i16"},    {"bitcast", "v2i32", "v8i8"},
      {"bitcast", "v4i32", "v2i64"},  {"bitcast", "v3i8", "i24"},     {"bitcast", "v4i1", "i4"},
      {"bitcast", "i8", "v8i1"},      {"bitcast", "i32", "v2f16"},    {"bitcast", "v2i16", "f32"},
      {"bitcast", "v4i16", "v4bf16"},
  };
  for (const auto& [operation, from, to] : casts)
    cases.addElementwise(operation + "." + from.suffix + "." + to.suffix, {from}, to,
                         "  %result = " + operation + " " + from.llvm() + " %x to " + to.llvm());
  for (const std::string name : {"fptosi", "fptoui"})
    cases.addCall("llvm." + name + ".sat.i16.f32", {"f32"}, "i16");
}

void addPacking(CaseList& cases) {
  const std::tuple<std::string, std::string, Type> formats[] = {
      {"unorm4x8", "v4", "i32"},      {"snorm4x8", "v4", "i32"},
      {"unorm4x8.srgb", "v4", "i32"}, {"unorm2x16", "v2", "i32"},
      {"snorm2x16", "v2", "i32"},     {"unorm.rgb10a2", "v4", "i32"},
      {"unorm.rgb565", "v3", "i16"},  {"unorm.rg11b10f", "v3", "i32"},
      {"unorm.rgb9e5", "v3", "i32"},
  };
  for (const auto& [format, lanes, word] : formats)
    for (const Type type : {lanes + "f32", lanes + "f16"}) {
      cases.addCall("air.pack." + format + "." + type.suffix, {type}, word);
      cases.addCall("air.unpack." + format + "." + type.suffix, {word}, type);
    }
}

} // namespace

void addConversionCases(CaseList& cases) {
  cases.beginGroup("conversions");
  addConverts(cases);
  addCasts(cases);
  addPacking(cases);
}

} // namespace metal2vulkan::differential
