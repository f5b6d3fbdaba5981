#pragma once

#include "lower/handle_tables.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instructions.h>

#include <deque>

namespace metal2vulkan::lower {

/// A root's number is the tag that tells it from the others at run time.
using RootId = uint32_t;
/// In rising order.
using RootSet = llvm::SmallVector<RootId, 2>;

/// An object that a pointer or a handle can lead to.
struct Root {
  enum class Kind : uint8_t {
    Null,
    /// Whatever a device address reaches.
    Address,
    Argument,
    Local,
    Global,
    /// An integer cast to a pointer, which is how early AIR writes a `constexpr` sampler.
    Literal,
    /// A tile function's explicit imageblock.
    Imageblock,
  };
  Kind kind = Kind::Null;
  const llvm::Value* value = nullptr;
  const air::Argument* argument = nullptr;
  /// For a table, the roots of its textures and samplers; see handle_tables.h.
  RootSet members;
  /// For one of those, what it is and its table.
  const HandleMember* member = nullptr;
  RootId table = 0;

  /// Whether the host sees the memory, so that pointers in it are device addresses.
  bool isExternal() const;
  bool isBuffer() const { return kind == Kind::Argument && isExternal() && !isHandle(); }
  bool isHandle() const;
};

constexpr RootId kNullRoot = 0;
constexpr RootId kAddressRoot = 1;

/// What reading through a pointer may give.
struct HandleRead {
  /// The members of tables that it may read.
  RootSet members;
  /// The pointer's roots in which it may read ordinary bytes.
  RootSet memory;
};

/// Finds, by a fixed point, the roots of every pointer in the functions. An aggregate has the roots
/// of all its pointers.
class PointerRoots {
public:
  PointerRoots(const air::EntryPoint& entry, llvm::ArrayRef<llvm::Function*> functions);

  const RootSet& of(const llvm::Value* pointer) { return setOf(pointer); }
  const Root& operator[](RootId id) const { return roots_[id]; }
  /// Whether the bytes of a pointer that is stored in these roots can reach an integer or the host,
  /// so that they must be its device address.
  bool keepsAddresses(llvm::ArrayRef<RootId> roots) const;
  HandleRead handlesReadBy(const llvm::LoadInst& load);
  /// For a block copy, which may take any member.
  HandleRead handlesIn(const llvm::Value* source);

private:
  RootSet& setOf(const llvm::Value* value);
  RootSet& newSetFor(const llvm::Value* value);
  RootId addRoot(Root root);
  RootId addArgument(const air::EntryPoint& entry, const air::Argument& argument);
  void addTableRead(RootId table, const llvm::LoadInst& load, HandleRead& read) const;
  RootSet& contentsOf(RootId root, unsigned addressSpace);

  void merge(RootSet& into, const RootSet& from);
  void propagate(const llvm::Instruction& instruction);
  void propagateCall(const llvm::CallInst& call);
  void propagateLoad(RootSet& into, const llvm::LoadInst& load);
  bool propagateHandleBits(const llvm::Instruction& cast);
  void propagateStore(const llvm::StoreInst& store);
  void reveal(RootId root);
  void propagateCopy(const llvm::Value* destination, const llvm::Value* source);

  std::deque<Root> roots_;
  std::deque<HandleMember> members_;
  std::deque<RootSet> sets_;
  llvm::DenseMap<const llvm::Value*, RootSet*> setOfValue_;
  /// The roots of the pointers that are kept in a root, by their address space.
  llvm::DenseMap<std::pair<RootId, unsigned>, RootSet*> contents_;
  /// The roots that an integer may stand for.
  RootSet exposed_;
  /// The shader's own roots that keep addresses.
  llvm::DenseSet<RootId> revealed_;
  bool changed_ = false;
};

} // namespace metal2vulkan::lower
