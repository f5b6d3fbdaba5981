#include "intrinsics.h"

#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

Handler bindMemory(const Callee& /*callee*/, const Name& name) {
  if (name[1] == "memcpy" || name[1] == "memmove")
    return [](Machine& machine, const Call& call) {
      machine.memory.copy(call[0].bits(), call[1].bits(), call[2].bits());
    };
  if (name[1] == "memset")
    return [](Machine& machine, const Call& call) {
      for (uint64_t done = 0; done < std::min<uint64_t>(call[2].bits(), 1U << 28);
           done += kGarbageSize) {
        const auto size =
            static_cast<uint32_t>(std::min<uint64_t>(call[2].bits() - done, kGarbageSize));
        std::memset(machine.memory.access(call[0].bits() + done, {.size = size, .isStore = true}),
                    static_cast<int>(call[1].bits()), size);
      }
    };
  return {};
}

Handler bindControl(const Callee& /*callee*/, const Name& name) {
  if (name[1] == "trap")
    return [](Machine& machine, const Call&) {
      machine.memory.fail(Fault::Undefined, "unreachable code");
    };
  if (name[1] == "discard_fragment")
    return [](Machine& machine, const Call&) { machine.discard(); };
  if (name[1] == "check_division")
    return [](Machine& machine, const Call& call) {
      for (uint32_t lane = 0; lane < call[0].lanes(); ++lane)
        if (call[0].bits(lane) != 0)
          machine.memory.fail(Fault::Undefined, "an integer division by zero or with overflow");
    };
  if (name[1] == "is_function_constant_defined")
    return [](Machine& machine, const Call& call) {
      call.result().setBits(0, machine.isConstantDefined(call[0].bits()) ? 1 : 0);
    };
  if (name[1] == "normalize_function_constant_predicate")
    return [](Machine&, const Call& call) {
      const bool isSet = isReal(call[0].scalar()) ? call[0].real() != 0 : call[0].bits() != 0;
      if (isReal(call.result().scalar()))
        call.result().setReal(0, isSet ? 1 : 0);
      else
        call.result().setBits(0, isSet ? 1 : 0);
    };
  if (name[1] == "get_simdgroup_size")
    return [](Machine& machine, const Call& call) {
      call.result().setBits(0, machine.dispatch.simdWidth);
    };
  // A promise to the compiler.
  if (name[1] == "is_uniform")
    return [](Machine&, const Call& call) {
      for (uint32_t lane = 0; lane < call.result().lanes(); ++lane)
        call.result().setBits(lane, call[0].bits(lane));
    };
  return {};
}

GroupHandler bindBarrier(const Callee& callee, const Name& name) {
  const auto inSimdGroup = [](Machine& machine, const GroupCall&) {
    machine.memory.clock.passSimdGroupBarrier();
  };
  if (name[1] == "wait_simdgroup_events")
    return inSimdGroup;
  if (name[2] != "barrier")
    return {};
  // Up to AIR 2.8 the second of two operands says who waits; later the name does.
  constexpr uint64_t simdGroupScope = 4;
  const bool byOperand = callee.operands.size() == 2;
  const bool namesThreadgroup = name[1] == "wg";
  return [=](Machine& machine, const GroupCall& group) {
    const Call call = group[static_cast<uint32_t>(std::countr_zero(group.activeLanes()))];
    if (byOperand ? call[1].bits() != simdGroupScope : namesThreadgroup)
      machine.waitForThreadgroup();
    else
      inSimdGroup(machine, group);
  };
}

} // namespace

Name::Name(std::string_view name) {
  for (size_t start = 0; start <= name.size();) {
    const size_t end = std::min(name.find('.', start), name.size());
    parts_.push_back(name.substr(start, end - start));
    start = end + 1;
  }
}

bool Name::has(std::string_view part) const { return std::ranges::contains(parts_, part); }

bool isCollective(std::string_view name, Stage stage) {
  const auto isAmong = [&](std::initializer_list<std::string_view> prefixes) {
    return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
  };
  return isAmong({"air.simd", "air.quad_", "air.wg.", "air.wait_simdgroup_events"}) ||
         (stage == Stage::Fragment && isAmong({"air.sample_", "air.dfd", "air.fwidth"}));
}

Intrinsic bindIntrinsic(const Callee& callee, Stage stage) {
  const Name name(callee.name);
  const auto unsupported = [&callee](Machine& machine, const auto&) {
    machine.memory.fail(Fault::Unsupported, callee.name);
  };
  // Which vertices or quads share a SIMD-group is up to the device.
  if (stage != Stage::Kernel && name[1].starts_with("simd") && !name[1].ends_with("helper_thread"))
    return {{}, unsupported};
  if (isCollective(callee.name, stage)) {
    for (const auto bind : {bindBarrier, bindMatrix, bindSimd, bindSampleInQuad, bindDerivative})
      if (GroupHandler handler = bind(callee, name))
        return {{}, std::move(handler)};
    return {{}, unsupported};
  }
  for (const auto bind : {bindMemory, bindControl, bindAtomic, bindTexture, bindConversion,
                          bindPacking, bindInteger, bindMath})
    if (Handler handler = bind(callee, name))
      return {std::move(handler), {}};
  return {unsupported, {}};
}

} // namespace metal2vulkan::reference
