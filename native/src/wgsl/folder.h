#pragma once

#include "wgsl/globals.h"

namespace metal2vulkan::wgsl {

/// Lines of a function's body.
struct Lines {
  std::string text;
  unsigned depth = 1;
  /// When lines are mapped, AIR lines with the offset in `text` of a line that comes from them.
  std::vector<std::pair<uint32_t, size_t>> origins;

  void add(const std::string& line) {
    text.append(size_t{2} * depth, ' ').append(line).push_back('\n');
  }
};

/// Folds values into the expressions that use them. A value gets a `let` when it is used twice, is
/// long, or reads something that is about to change.
class Folder {
public:
  Folder(const ir::Module& module, Globals& globals, Lines& lines);

  /// The code of an instruction's operands. `define` or `startStatement` must follow.
  llvm::SmallVector<Code, 4> take(const ir::Instruction& user);
  void define(const ir::Instruction& value, Code code);
  /// For a value that is computed where it stands, under this name.
  void defineAs(const ir::Instruction& value, const std::string& name);
  bool isUsed(const ir::Instruction& value) const { return values_[value.id].usesLeft > 0; }

  /// Gives a `let` to each value that could not wait until after this statement.
  void startStatement(const ir::Instruction& statement);
  /// Notes that the next line comes from this instruction, and from all that is folded into it.
  void attribute(const ir::Instruction& instruction);

private:
  /// What must stay as it is until an expression is evaluated.
  struct Reads {
    llvm::SmallVector<const ir::Variable*, 2> variables;
    /// Also stands for the set of active threads.
    bool memory = false;

    bool empty() const { return variables.empty() && !memory; }
  };

  struct State {
    Code code;
    Reads reads;
    const ir::Region* region = nullptr;
    /// The value, for as long as its code is an expression without a name of its own.
    const ir::Instruction* folded = nullptr;
    uint32_t usesLeft = 0;
    /// Its place in the order in which values began to wait.
    uint32_t turn = 0;
    /// Used once, in its own region.
    bool isFoldable = true;
    /// A name, or a lane or a fixed element of one, which costs nothing to repeat.
    bool isPlace = false;

    bool isWaiting() const { return usesLeft > 0 && !reads.empty(); }
  };

  void countUses(const ir::Region& region);
  bool isPlace(const ir::Instruction& value) const;
  void wait(State& state);
  void bind(State& state);

  Globals& globals_;
  Lines& lines_;
  bool mapsLines_;
  std::vector<State> values_;
  /// The values that wait for a use and read something: all, and by what they read. The lists may
  /// still hold some that wait no longer.
  std::vector<State*> waiting_;
  std::vector<State*> memoryReaders_;
  std::vector<llvm::SmallVector<State*, 2>> variableReaders_;
  uint32_t turns_ = 0;
  /// Those of the operands that were taken last.
  Reads taken_;
};

} // namespace metal2vulkan::wgsl
