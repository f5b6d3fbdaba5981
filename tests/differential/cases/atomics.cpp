#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

/// `%own` is the thread's cell and `%common` one that a quarter of the threadgroup shares. The
/// operation leaves `%old`. Threadgroup cells are copied in and out around it.
constexpr const char* kPrologue = R"(
  %operand.at = getelementptr ${T}, ptr addrspace(1) %operands, i32 %i
  %operand = load ${T}, ptr addrspace(1) %operand.at
  %cell = getelementptr [2 x ${T}], ptr addrspace(1) %cells, i32 %i
  %expected = alloca ${T}
  %quarter = and i32 %t, 3)";

constexpr const char* kInDevice = R"(
  %own = getelementptr ${T}, ptr addrspace(1) %cell, i32 0
  %common = getelementptr [2 x ${T}], ptr addrspace(1) %cells, i32 %quarter, i32 1
${OPERATION})";

constexpr const char* kInThreadgroup = R"(
  %own = getelementptr [2 x ${T}], ptr addrspace(3) @shared, i32 %t
  %common = getelementptr [2 x ${T}], ptr addrspace(3) @shared, i32 %quarter, i32 1
  %initial = load <2 x ${T}>, ptr addrspace(1) %cell, align 4
  store <2 x ${T}> %initial, ptr addrspace(3) %own, align 4
  call void @air.wg.barrier(i32 2, i32 1)
${OPERATION}
  call void @air.wg.barrier(i32 2, i32 1)
  %final = load <2 x ${T}>, ptr addrspace(3) %own, align 4
  store <2 x ${T}> %final, ptr addrspace(1) %cell, align 4)";

constexpr const char* kKeepOld = R"(
  store ${T} %old, ptr addrspace(1) %operand.at)";

constexpr const char* kUpdate = R"(
  %old = call ${T} @air.atomic.${SPACE}.${NAME}(${P} %own, ${T} %operand, i32 ${ORDER}, i32 ${SCOPE}, i1 true))";

constexpr const char* kContend = R"(
  %unused = call ${T} @air.atomic.${SPACE}.${NAME}(${P} %common, ${T} %operand, i32 ${ORDER}, i32 ${SCOPE}, i1 true))";

constexpr const char* kLoadAndStore = R"(
  %old = call ${T} @air.atomic.${SPACE}.load.${SUFFIX}(${P} %own, i32 0, i32 ${SCOPE}, i1 true)
  call void @air.atomic.${SPACE}.store.${SUFFIX}(${P} %own, ${T} %operand, i32 0, i32 ${SCOPE}, i1 true))";

/// Tries once with a guess that is often wrong, and gives the value that was written back.
constexpr const char* kExchangeOnce = R"(
  store ${T} %operand, ptr %expected
  %returned = call ${T} @air.atomic.${SPACE}.cmpxchg.weak.${SUFFIX}(${P} %own, ptr %expected, ${T} ${NEW}, i32 0, i32 0, i32 ${SCOPE}, i1 true)
  %old = load ${T}, ptr %expected)";

constexpr const char* kExchangeLoop = R"(
  store i32 0, ptr %expected
  br label %retry
retry:
  %guess = load i32, ptr %expected
  %sum = add i32 %guess, %operand
  %seen = call i32 @air.atomic.${SPACE}.cmpxchg.weak.i32(${P} %common, ptr %expected, i32 %sum, i32 0, i32 0, i32 ${SCOPE}, i1 true)
  %won = icmp eq i32 %seen, %guess
  br i1 %won, label %done, label %retry
done:)";

constexpr const char* kVoidUpdate = R"(
  call void @air.atomic.${SPACE}.${NAME}(${P} %own, i64 %operand, i32 0, i32 ${SCOPE}, i1 true)
  call void @air.atomic.${SPACE}.${NAME}(${P} %common, i64 %operand, i32 0, i32 ${SCOPE}, i1 true))";

void addAtomic(CaseList& cases, bool inDevice, const std::string& name, const Type& type,
               const std::string& operation, const std::string& values,
               const std::string& order = "0") {
  const std::string space = inDevice ? "global" : "local";
  const std::string body =
      kPrologue + substitute(inDevice ? kInDevice : kInThreadgroup, {{"OPERATION", operation}});
  const std::map<std::string, std::string> words = {
      {"T", type.llvm()},
      {"SUFFIX", type.suffix},
      {"SPACE", space},
      {"NAME", name},
      {"ORDER", order},
      {"P", inDevice ? "ptr addrspace(1)" : "ptr addrspace(3)"},
      {"SCOPE", inDevice ? "2" : "1"},
      {"NEW", type.isReal() ? "7.0" : "7"}};
  cases.add(
      {space + "." + name + (order == "0" ? "" : ".order" + order),
       {"device " + type.msl() + " cells", "device " + type.msl() + " operands",
        "uint thread_position_in_grid i", "uint thread_index_in_threadgroup t"},
       substitute(body, words),
       substitute("@shared = internal addrspace(3) global [128 x ${T}] undef, align 8", words)},
      "threads.x = 64; groups.x = 3; cells operands = " + values);
}

} // namespace

void addAtomicCases(CaseList& cases) {
  cases.beginGroup("atomics");
  const std::string update = std::string(kUpdate) + kKeepOld;
  const std::string quarters = "between(-40, 40) / 4";
  for (const bool inDevice : {true, false}) {
    for (const std::string name : {"add.s", "add.u", "sub.s", "sub.u", "min.s", "min.u", "max.s",
                                   "max.u", "and.u", "or.u", "xor.u"})
      addAtomic(cases, inDevice, name + ".i32", "i32", update + kContend, "edges");
    for (const char* order : {"2", "3", "4", "5"})
      addAtomic(cases, inDevice, "add.u.i32", "i32", update + kContend, "edges", order);
    for (const char* name : {"add.f32", "sub.f32"})
      addAtomic(cases, inDevice, name, "f32", update + kContend, quarters);
    for (const Type type : {"i32", "f32"}) {
      addAtomic(cases, inDevice, "xchg." + type.suffix, type, update, quarters);
      addAtomic(cases, inDevice, "load_store." + type.suffix, type,
                std::string(kLoadAndStore) + kKeepOld, quarters);
      addAtomic(cases, inDevice, "cmpxchg." + type.suffix, type,
                std::string(kExchangeOnce) + kKeepOld, "between(1, 3)");
    }
    addAtomic(cases, inDevice, "cmpxchg_loop", "i32", kExchangeLoop, "edges");
    addAtomic(cases, inDevice, "or.u.i32", "i32",
              "  call void @air.atomic.fence(i32 3, i32 5, i32 ${SCOPE})" + update, "edges", "5");
  }
  for (const char* name : {"min.u.i64", "max.u.i64"})
    addAtomic(cases, true, name, "i64", kVoidUpdate, "edges");
}

} // namespace metal2vulkan::differential
