#include "ir/builder.h"
#include "passes/cleanup.h"

#include <llvm/ADT/MapVector.h>

namespace metal2vulkan::passes {
namespace {

using ir::Value;

class Scoper {
public:
  explicit Scoper(ir::Module& module)
      : module_(module), builder_(module), scopeOf_(module.instructionCount()) {}

  void run() {
    for (const ir::Function& function : module_.functions)
      findEscapes(function.body, nullptr, 0);
    if (escapes_.empty())
      return;
    for (const auto& [value, escape] : escapes_)
      if (escape.isConditional)
        cleared_[scopes_[escape.outermost].construct].push_back(escape.variable);
    for (ir::Function& function : module_.functions)
      rewrite(function.body);
  }

private:
  struct Scope {
    uint32_t outer = 0;
    Value construct = nullptr;
    bool isOpen = true;
  };

  struct Escape {
    ir::Variable* variable = nullptr;
    /// The outermost scope that the value leaves.
    uint32_t outermost = UINT32_MAX;
    bool isConditional = false;
  };

  bool isVisible(Value value) const { return scopes_[scopeOf_[value->id]].isOpen; }

  void noteEscape(Value value) {
    Escape& escape = escapes_[value];
    if (!escape.variable)
      escape.variable = &module_.addVariable(value->type);
    const bool isKnown = escape.outermost != UINT32_MAX;
    for (uint32_t scope = isKnown ? escape.outermost : scopeOf_[value->id]; !scopes_[scope].isOpen;
         scope = scopes_[scope].outer) {
      escape.outermost = scope;
      escape.isConditional |= scopes_[scope].construct->op != ir::Op::Loop;
    }
  }

  void findEscapes(const ir::Region& region, Value construct, uint32_t outer) {
    const auto scope = static_cast<uint32_t>(scopes_.size());
    scopes_.push_back({outer, construct});
    for (Value instruction : region) {
      scopeOf_[instruction->id] = scope;
      for (Value& operand : instruction->operands) {
        if (!isVisible(operand)) {
          noteEscape(operand);
          uses_[instruction].push_back(&operand);
        }
      }
      for (const ir::Region& inner : instruction->regions())
        findEscapes(inner, instruction, scope);
    }
    scopes_[scope].isOpen = !construct;
  }

  void rewrite(ir::Region& region) {
    const ir::Region former = std::exchange(region, {});
    builder_.within(region, [&] {
      for (Value instruction : former) {
        if (const auto uses = uses_.find(instruction); uses != uses_.end())
          for (Value* operand : uses->second)
            *operand = builder_.get(*escapes_[*operand].variable);
        // Otherwise a driver must keep the value alive from one turn of a loop to the next.
        if (const auto cleared = cleared_.find(instruction); cleared != cleared_.end())
          for (ir::Variable* variable : cleared->second)
            builder_.set(*variable, builder_.zero(variable->type));
        builder_.append(instruction);
        for (ir::Region& inner : instruction->regions())
          rewrite(inner);
        if (const auto* escape = escapes_.find(instruction); escape != escapes_.end())
          builder_.set(*escape->second.variable, instruction);
      }
    });
  }

  ir::Module& module_;
  ir::Builder builder_;
  /// The first holds the values that stand in no region.
  std::vector<Scope> scopes_{1};
  std::vector<uint32_t> scopeOf_;
  llvm::MapVector<Value, Escape> escapes_;
  llvm::DenseMap<Value, llvm::SmallVector<Value*, 2>> uses_;
  llvm::DenseMap<Value, llvm::SmallVector<ir::Variable*, 2>> cleared_;
};

} // namespace

void scopeValues(ir::Module& module) { Scoper(module).run(); }

} // namespace metal2vulkan::passes
