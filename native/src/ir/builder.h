#pragma once

#include "ir/module.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace metal2vulkan::ir {

/// Appends instructions to a region, folding what it can on the way.
class Builder {
public:
  using Body = llvm::function_ref<void()>;

  explicit Builder(Module& module, Region* region = nullptr) : module_(module), region_(region) {}

  Module& module() const { return module_; }
  Region& region() const { return *region_; }
  /// Appends to another region while `body` runs.
  void within(Region& region, Body body);
  void append(Value instruction) { region_->push_back(instruction); }

  /// Given to each new instruction.
  Flags flags;

  Value constant(Type type, uint64_t bits) { return module_.constant(type, bits); }
  Value zero(Type type) { return constant(type, 0); }
  Value word(uint32_t value) { return constant(kI32, value); }
  Value boolean(bool value) { return constant(kBool, value ? 1 : 0); }
  Value real(Type type, double value);

  /// Appends exactly this instruction.
  Value emit(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t literal = 0,
             Instruction::Subject subject = {});
  /// Gives a value equal to this pure instruction.
  Value make(Op op, Type type, llvm::ArrayRef<Value> operands, uint64_t literal = 0);

  Value unary(Op op, Value operand);
  Value binary(Op op, Value left, Value right);
  /// A scalar condition serves every lane.
  Value select(Value condition, Value whenTrue, Value whenFalse);
  /// Each keeps the operand's lanes, whatever `to` has.
  Value cast(Op op, Type to, Value operand);
  Value resize(Value operand, unsigned bits, bool isSigned = false);
  Value convertFloat(Value operand, Type to);
  Value combine(Combine how, Value left, Value right);
  /// The value that `combine` ignores.
  Value identity(Combine how, Type type);

  Value extract(Value vector, unsigned lane);
  Values lanesOf(Value vector);
  Value construct(llvm::ArrayRef<Value> lanes);
  Value splat(Value scalar, unsigned lanes) { return construct(Values(lanes, scalar)); }
  Value swizzle(Value vector, llvm::ArrayRef<unsigned> lanes);
  Value firstLanes(Value vector, unsigned count);
  /// One of the values, by an index that is known only at run time.
  Value pick(llvm::ArrayRef<Value> choices, Value index);

  Value get(Variable& variable) { return emit(Op::Get, variable.type, {}, 0, &variable); }
  void set(Variable& variable, Value value) { emit(Op::Set, kVoid, {value}, 0, &variable); }
  /// A new variable that holds this value.
  Variable& declare(Value initial);

  Value input(Port& port) { return emit(Op::Input, port.type, {}, 0, &port); }
  Value input(Builtin builtin) { return input(module_.builtinInput(builtin)); }
  Value hidden(HiddenRole role, std::optional<uint32_t> metalIndex = std::nullopt);
  /// Gives the same value for the same id.
  Value specializationConstant(uint32_t id, Value byDefault);
  Value load(Type type, Resource& memory, Value offset, uint32_t alignment);
  void store(Resource& memory, Value offset, Value value, uint32_t alignment);
  void barrier(MemoryOrdering ordering = {}) { emit(Op::Barrier, kVoid, {}, toLiteral(ordering)); }

  void ifThen(Value condition, Body whenTrue) {
    ifElse(condition, whenTrue, [] {});
  }
  void ifElse(Value condition, Body whenTrue, Body whenFalse);
  /// Builds `body(i)` for each list of cases, and `body(cases.size())` as the default.
  void switchOn(Value selector, std::vector<std::vector<uint32_t>> cases,
                llvm::function_ref<void(size_t)> body);
  void loop(Body body);
  void breakLoop() { emit(Op::Break, kVoid, {}); }
  void breakIf(Value condition);
  /// Counts without sign from `first` while below `end`.
  void forRange(Value first, Value end, Value step, llvm::function_ref<void(Value)> body);

private:
  Module& module_;
  Region* region_;
};

} // namespace metal2vulkan::ir
