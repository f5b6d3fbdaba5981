#include "passes/first_thread.h"

#include "ir/expr.h"

#include <llvm/ADT/DenseMap.h>

namespace metal2vulkan::passes {
namespace {

using ir::Builtin;
using ir::Op;
using ir::Value;

constexpr size_t kMaxSteps = 64;

class FirstThread {
public:
  FirstThread(ir::Builder& builder, const Uniformity& uniformity)
      : builder_(builder), uniformity_(uniformity) {}

  Value valueOf(Value value) {
    if (uniformity_.of(*value) == Uniform::Threadgroup)
      return value;
    if (known_.try_emplace(value).second && known_.size() <= kMaxSteps) {
      Value computed = value->op == Op::Input ? position(value->port()) : repeat(*value);
      known_[value] = computed;
    }
    return known_.lookup(value);
  }

private:
  Value position(const ir::Port& port) {
    switch (port.builtin) {
    case Builtin::ThreadInThreadgroup:
    case Builtin::ThreadIndex:
    case Builtin::SimdGroupIndex:
      return builder_.zero(port.type);
    case Builtin::ThreadInGrid:
      return ir::Expr(builder_, builder_.input(Builtin::ThreadgroupInGrid)) *
             builder_.input(Builtin::DispatchThreadsPerThreadgroup);
    default:
      return nullptr;
    }
  }

  Value repeat(const ir::Instruction& step) {
    // A driver may round a float formula differently each time, and a copy is tied to its place.
    if (infoOf(step.op).effect != ir::Effect::Pure || step.type.isFloat() || step.op == Op::Copy)
      return nullptr;
    ir::Values operands;
    for (Value operand : step.operands)
      operands.push_back(valueOf(operand));
    return llvm::is_contained(operands, nullptr)
               ? nullptr
               : builder_.make(step.op, step.type, operands, step.literal);
  }

  ir::Builder& builder_;
  const Uniformity& uniformity_;
  llvm::DenseMap<Value, Value> known_;
};

} // namespace

Value valueOfFirstThread(ir::Builder& builder, const Uniformity& uniformity, Value value) {
  return FirstThread(builder, uniformity).valueOf(value);
}

} // namespace metal2vulkan::passes
