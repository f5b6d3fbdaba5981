#include "lower/roots.h"

#include "support/llvm_types.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

namespace metal2vulkan::lower {
namespace {

constexpr unsigned kAddressSpaces = 4;
/// All its calls lead into one root.
constexpr llvm::StringLiteral kImageblockData = "air.imageblock_data";

/// The address spaces that a value of this type may hold pointers to.
llvm::iota_range<unsigned> spacesOf(const llvm::Type* type) {
  if (!type || !type->isPointerTy())
    return llvm::seq(kAddressSpaces);
  const unsigned space = type->getPointerAddressSpace() % kAddressSpaces;
  return llvm::seq(space, space + 1);
}

bool keepsRoots(const llvm::Value* value) {
  return llvm::isa<llvm::GEPOperator, llvm::AddrSpaceCastOperator, llvm::BitCastOperator,
                   llvm::FreezeInst, llvm::ExtractValueInst>(value);
}

bool movesPointer(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::IntToPtrInst>(instruction) ||
         (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
          holdsPointer(llvm::getLoadStoreType(&instruction)));
}

/// Whether a copy of this type may move a whole pointer.
bool spansPointer(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() && type->getPrimitiveSizeInBits().getKnownMinValue() >= 64;
}

bool mayHidePointer(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    const llvm::Type* type = store->getValueOperand()->getType();
    return holdsPointer(type) || spansPointer(type);
  }
  return llvm::isa<llvm::MemTransferInst, llvm::PtrToIntInst>(instruction) ||
         (llvm::isa<llvm::LoadInst>(instruction) && instruction.getType()->isIntOrIntVectorTy(64));
}

bool passesPointers(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && call->getCalledFunction() && !call->getCalledFunction()->isDeclaration();
}

/// Another function sees it, so a pointer in it is a device address.
bool isPayload(const Root& root) { return root.argument && root.argument->role == "payload"; }

} // namespace

bool Root::isExternal() const {
  if (kind == Kind::Argument)
    return !air::isSharedSpace(value->getType()->getPointerAddressSpace());
  return kind == Kind::Address;
}

bool Root::isHandle() const {
  return argument && (argument->role == "texture" || argument->role == "sampler");
}

PointerRoots::PointerRoots(const air::EntryPoint& entry,
                           llvm::ArrayRef<llvm::Function*> functions) {
  addRoot({.kind = Root::Kind::Null});
  addRoot({.kind = Root::Kind::Address});
  for (const air::Argument& argument : entry.arguments) {
    if (argument.parameter >= entry.function->arg_size())
      continue;
    const llvm::Argument* parameter = entry.function->getArg(argument.parameter);
    if (parameter->getType()->isPointerTy())
      newSetFor(parameter) = {argument.enabled.value == 0U ? kNullRoot
                                                           : addArgument(entry, argument)};
  }

  std::vector<const llvm::Instruction*> flows;
  std::vector<const llvm::Instruction*> throughMemory;
  bool movesPointers = false;
  for (const llvm::Function* function : functions) {
    for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(function)) {
      for (const llvm::Instruction& instruction : *block) {
        const bool isPointer = holdsPointer(instruction.getType());
        // In this order an operand has its set already, so long chains do not recurse.
        if (isPointer)
          setOf(&instruction);
        if ((isPointer && !keepsRoots(&instruction)) || passesPointers(instruction))
          flows.push_back(&instruction);
        else if (mayHidePointer(instruction))
          throughMemory.push_back(&instruction);
        movesPointers = movesPointers || movesPointer(instruction);
      }
    }
  }
  if (movesPointers)
    flows.insert(flows.begin(), throughMemory.begin(), throughMemory.end());
  // Real shaders settle in a few rounds. After those, rounds take turns in their direction, or a
  // chain against the order of the text would need one for each link.
  constexpr unsigned kForwardRounds = 8;
  changed_ = true;
  for (unsigned round = 0; std::exchange(changed_, false); ++round) {
    if (round >= kForwardRounds)
      std::ranges::reverse(flows);
    for (const llvm::Instruction* instruction : flows)
      propagate(*instruction);
  }
}

RootId PointerRoots::addRoot(Root root) {
  roots_.push_back(std::move(root));
  return static_cast<RootId>(roots_.size() - 1);
}

RootId PointerRoots::addArgument(const air::EntryPoint& entry, const air::Argument& argument) {
  const llvm::Argument* parameter = entry.function->getArg(argument.parameter);
  const RootId id =
      addRoot({.kind = Root::Kind::Argument, .value = parameter, .argument = &argument});
  for (HandleMember& found : handleMembersOf(entry, argument)) {
    const HandleMember& member = members_.emplace_back(std::move(found));
    const RootId memberId = addRoot({.kind = Root::Kind::Argument,
                                     .value = parameter,
                                     .argument = &member.declaration,
                                     .member = &member,
                                     .table = id});
    roots_[id].members.push_back(memberId);
  }
  return id;
}

void PointerRoots::addTableRead(RootId table, const llvm::LoadInst& load, HandleRead& read) const {
  const Root& root = roots_[table];
  const llvm::Type* type = load.getType();
  const bool isOneHandle = type->isPointerTy() || type->isIntegerTy(64);
  const auto offsets =
      isOneHandle ? offsetsInto(*llvm::cast<llvm::Argument>(root.value), load.getPointerOperand())
                  : std::nullopt;
  if (!offsets) {
    read.members.append(root.members);
    if (root.isBuffer() && (!type->isPointerTy() || root.argument->mayHoldAddresses))
      read.memory.push_back(table);
    return;
  }
  for (const uint64_t offset : *offsets) {
    const auto* member = llvm::find_if(
        root.members, [&](RootId candidate) { return roots_[candidate].member->isAt(offset); });
    if (member != root.members.end())
      read.members.push_back(*member);
    else
      read.memory.push_back(table);
  }
}

HandleRead PointerRoots::handlesReadBy(const llvm::LoadInst& load) {
  const bool fitsHandle = holdsPointer(load.getType()) || load.getType()->isIntOrIntVectorTy(64);
  HandleRead read;
  for (const RootId root : setOf(load.getPointerOperand())) {
    if (fitsHandle && !roots_[root].members.empty())
      addTableRead(root, load, read);
    else
      read.memory.push_back(root);
  }
  for (RootSet* set : {&read.members, &read.memory}) {
    llvm::sort(*set);
    set->erase(llvm::unique(*set), set->end());
  }
  return read;
}

HandleRead PointerRoots::handlesIn(const llvm::Value* source) {
  HandleRead read;
  for (const RootId root : setOf(source)) {
    read.members.append(roots_[root].members);
    if (roots_[root].members.empty() || roots_[root].isBuffer())
      read.memory.push_back(root);
  }
  return read;
}

RootSet& PointerRoots::newSetFor(const llvm::Value* value) {
  return *(setOfValue_[value] = &sets_.emplace_back());
}

RootSet& PointerRoots::setOf(const llvm::Value* value) {
  if (RootSet* known = setOfValue_.lookup(value))
    return *known;
  if (keepsRoots(value)) {
    RootSet& shared = setOf(llvm::cast<llvm::User>(value)->getOperand(0));
    return *(setOfValue_[value] = &shared);
  }
  RootSet& set = newSetFor(value);
  if (llvm::isa<llvm::AllocaInst>(value)) {
    set = {addRoot({.kind = Root::Kind::Local, .value = value})};
  } else if (llvm::isa<llvm::Function>(value) && value->getName() == kImageblockData) {
    set = {addRoot({.kind = Root::Kind::Imageblock})};
  } else if (llvm::isa<llvm::GlobalValue>(value)) {
    set = {addRoot({.kind = Root::Kind::Global, .value = value})};
  } else if (llvm::isa<llvm::ConstantPointerNull, llvm::ConstantAggregateZero>(value)) {
    set = {kNullRoot};
  } else if (const auto* expression = llvm::dyn_cast<llvm::ConstantExpr>(value)) {
    set = {addRoot({.kind = Root::Kind::Literal, .value = expression->getOperand(0)})};
  } else if (const auto* aggregate = llvm::dyn_cast<llvm::ConstantAggregate>(value)) {
    for (const llvm::Value* member : aggregate->operand_values())
      if (holdsPointer(member->getType()))
        merge(set, setOf(member));
  }
  return set;
}

RootSet& PointerRoots::contentsOf(RootId root, unsigned addressSpace) {
  RootSet*& contents = contents_[{root, addressSpace}];
  if (!contents)
    contents = &sets_.emplace_back();
  return *contents;
}

void PointerRoots::merge(RootSet& into, const RootSet& from) {
  if (std::ranges::includes(into, from))
    return;
  RootSet merged;
  std::ranges::set_union(into, from, std::back_inserter(merged));
  into = std::move(merged);
  changed_ = true;
}

void PointerRoots::propagate(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    propagateCall(*call);
  } else if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    propagateStore(*store);
  } else if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    const bool isPointer = holdsPointer(load->getType());
    propagateLoad(isPointer ? setOf(load) : exposed_, *load);
    if (!isPointer && !llvm::all_of(load->users(), llvm::IsaPred<llvm::StoreInst>))
      for (const RootId root : setOf(load->getPointerOperand()))
        reveal(root);
  } else if (llvm::isa<llvm::PtrToIntInst>(instruction)) {
    // A buffer's pointer becomes a real address, which leads back to it by itself.
    for (const RootId root : RootSet(setOf(instruction.getOperand(0))))
      if (!roots_[root].isBuffer())
        merge(exposed_, {root});
  } else if (llvm::isa<llvm::IntToPtrInst>(instruction)) {
    if (propagateHandleBits(instruction))
      return;
    const unsigned space = instruction.getType()->getPointerAddressSpace();
    const bool isExternal = space == air::kDevice || space == air::kConstant;
    if (isExternal)
      merge(setOf(&instruction), {kAddressRoot});
    for (const RootId root : RootSet(exposed_))
      if (isExternal ? roots_[root].kind != Root::Kind::Local : !roots_[root].isExternal())
        merge(setOf(&instruction), {root});
  } else if (!llvm::isa<llvm::AllocaInst>(instruction)) {
    for (const llvm::Value* operand : instruction.operand_values())
      if (holdsPointer(operand->getType()))
        merge(setOf(&instruction), setOf(operand));
  }
}

void PointerRoots::propagateCall(const llvm::CallInst& call) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    propagateCopy(copy->getRawDest(), copy->getRawSource());
  } else if (passesPointers(call)) {
    for (const auto [parameter, argument] :
         llvm::zip(call.getCalledFunction()->args(), call.args()))
      if (holdsPointer(parameter.getType()))
        merge(setOf(&parameter), setOf(argument));
  } else if (call.getCalledOperand()->getName().starts_with("air.get_null_")) {
    merge(setOf(&call), {kNullRoot});
  } else if (call.getCalledOperand()->getName() == kImageblockData) {
    merge(setOf(&call), setOf(call.getCalledOperand()));
  }
}

/// Follows an integer that can only be a handle from a table, and so is no address.
bool PointerRoots::propagateHandleBits(const llvm::Instruction& cast) {
  llvm::SmallSetVector<const llvm::Value*, 8> sources;
  sources.insert(cast.getOperand(0));
  RootSet found;
  for (size_t next = 0; next < sources.size() && !members_.empty(); ++next) {
    const llvm::Value* source = sources[next];
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(source)) {
      const HandleRead read = handlesReadBy(*load);
      if (!read.memory.empty())
        return false;
      found.append(read.members);
    } else if (llvm::isa<llvm::PHINode, llvm::SelectInst>(source)) {
      for (const llvm::Value* operand : llvm::cast<llvm::User>(source)->operand_values())
        if (operand->getType() == source->getType())
          sources.insert(operand);
    } else if (!llvm::isa<llvm::UndefValue>(source)) {
      return false;
    }
  }
  for (const RootId root : found)
    merge(setOf(&cast), {root});
  return !found.empty();
}

void PointerRoots::propagateLoad(RootSet& into, const llvm::LoadInst& load) {
  const HandleRead read = handlesReadBy(load);
  merge(into, read.members);
  for (const RootId root : read.memory) {
    if (roots_[root].isExternal() || isPayload(roots_[root]))
      merge(into, {kAddressRoot});
    if (!roots_[root].isExternal())
      for (const unsigned space : spacesOf(load.getType()))
        merge(into, contentsOf(root, space));
  }
}

void PointerRoots::propagateStore(const llvm::StoreInst& store) {
  const llvm::Value* value = store.getValueOperand();
  const llvm::Type* type = value->getType();
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value); load && !holdsPointer(type)) {
    propagateCopy(store.getPointerOperand(), load->getPointerOperand());
    return;
  }
  const RootSet destination = setOf(store.getPointerOperand());
  RootSet stored;
  bool isAddress = type->isIntOrIntVectorTy(64) && !llvm::isa<llvm::Constant>(value);
  if (holdsPointer(type)) {
    stored = setOf(value);
    isAddress = keepsAddresses(destination) &&
                llvm::any_of(stored, [&](RootId root) { return roots_[root].isBuffer(); });
  }
  for (const RootId root : destination) {
    for (const unsigned space : spacesOf(type)) {
      merge(contentsOf(root, space), stored);
      if (isAddress && (space == air::kDevice || space == air::kConstant))
        merge(contentsOf(root, space), {kAddressRoot});
    }
  }
}

void PointerRoots::reveal(RootId root) { changed_ |= revealed_.insert(root).second; }

bool PointerRoots::keepsAddresses(llvm::ArrayRef<RootId> roots) const {
  return llvm::any_of(roots, [&](RootId root) {
    return roots_[root].isExternal() || isPayload(roots_[root]) || revealed_.contains(root);
  });
}

void PointerRoots::propagateCopy(const llvm::Value* destination, const llvm::Value* source) {
  for (const RootId to : RootSet(setOf(destination))) {
    for (const RootId from : RootSet(setOf(source))) {
      if (keepsAddresses(to))
        reveal(from);
      for (const unsigned space : spacesOf(nullptr)) {
        const Root& root = roots_[from];
        if (!root.isExternal())
          merge(contentsOf(to, space), contentsOf(from, space));
        if ((root.isExternal() || isPayload(root)) &&
            (space == air::kDevice || space == air::kConstant)) {
          merge(contentsOf(to, space), root.members);
          if (root.members.empty() || root.argument->mayHoldAddresses)
            merge(contentsOf(to, space), {kAddressRoot});
        }
      }
    }
  }
}

} // namespace metal2vulkan::lower
