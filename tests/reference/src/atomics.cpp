// Threads never run at the same time, so every order and scope is met by a plain access.

#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

using Update = uint64_t (*)(const Machine& machine, uint64_t old, const Value& operand,
                            bool isSigned);

uint64_t add(const Machine& machine, uint64_t old, const Value& operand, int sign) {
  const Scalar format = operand.scalar();
  if (!isReal(format))
    return old + (sign * operand.bits());
  return encodeReal(
      format, machine.rounding.exact(format, decodeReal(format, old) + (sign * operand.real())));
}

bool isBelow(uint64_t old, const Value& operand, bool isSigned) {
  if (isReal(operand.scalar()))
    return decodeReal(operand.scalar(), old) < operand.real();
  return isSigned ? signExtend(old, operand.width()) < operand.integer() : old < operand.bits();
}

#define UPDATE(name, expression)                                                                   \
  {name,                                                                                           \
   []([[maybe_unused]] const Machine& machine, [[maybe_unused]] uint64_t old,                      \
      const Value& operand, [[maybe_unused]] bool isSigned) -> uint64_t { return expression; }}

const std::map<std::string_view, Update> kUpdates = {
    UPDATE("xchg", operand.bits()),
    UPDATE("add", add(machine, old, operand, 1)),
    UPDATE("sub", add(machine, old, operand, -1)),
    UPDATE("and", old& operand.bits()),
    UPDATE("or", old | operand.bits()),
    UPDATE("xor", old ^ operand.bits()),
    UPDATE("min", isBelow(old, operand, isSigned) ? old : operand.bits()),
    UPDATE("max", isBelow(old, operand, isSigned) ? operand.bits() : old),
};

#undef UPDATE

/// It never fails spuriously, which a weak exchange is allowed to but need not.
void compareExchange(Machine& machine, const Call& call) {
  const Scalar scalar = call[2].scalar();
  const uint64_t old = machine.memory.load(call[0].bits(), scalar, true);
  if (old == machine.memory.load(call[1].bits(), scalar))
    machine.memory.store(call[0].bits(), scalar, call[2].bits(), true);
  machine.memory.store(call[1].bits(), scalar, old);
  call.result().setBits(0, old);
}

} // namespace

Handler bindAtomic(const Callee& /*callee*/, const Name& name) {
  if (name[1] != "atomic")
    return {};
  if (name[2] == "fence")
    return [](Machine&, const Call&) {};
  if (name[3] == "load")
    return [](Machine& machine, const Call& call) {
      call.result().setBits(0, machine.memory.load(call[0].bits(), call.result().scalar(), true));
    };
  if (name[3] == "store")
    return [](Machine& machine, const Call& call) {
      machine.memory.store(call[0].bits(), call[1].scalar(), call[1].bits(), true);
    };
  if (name[3] == "cmpxchg")
    return compareExchange;
  const auto found = kUpdates.find(name[3]);
  if (found == kUpdates.end())
    return {};
  return [update = found->second, isSigned = name.has("s")](Machine& machine, const Call& call) {
    const uint64_t old = machine.memory.load(call[0].bits(), call[1].scalar(), true);
    machine.memory.store(call[0].bits(), call[1].scalar(), update(machine, old, call[1], isSigned),
                         true);
    call.result().setBits(0, old);
  };
}

} // namespace metal2vulkan::reference
