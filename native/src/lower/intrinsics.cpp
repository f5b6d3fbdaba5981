#include "lower/intrinsics.h"

#include "ir/verifier.h"
#include "lower/patches.h"
#include "lower/specialization.h"

#include <llvm/IR/Constants.h>

namespace metal2vulkan::lower {
namespace {

using air::Family;
using air::IntrinsicId;

ir::Values lowerOther(const IntrinsicCall& call) {
  switch (call.intrinsic.id) {
  case IntrinsicId::Expect:
    return ir::Values(call.context.leaves(call.operand(0)));
  case IntrinsicId::IsUniform:
    // Shaders only ever assume this; they do not branch on it.
    return {call.context.builder.boolean(true)};
  case IntrinsicId::ControlPointCount:
    if (!call.context.entry.patch)
      return call.refuseForm();
    return {call.context.word(controlPointCount(call.context))};
  case IntrinsicId::ReadSampler:
  case IntrinsicId::Trap:
  case IntrinsicId::UnlinkedCall:
    return call.context.zeros(call.instruction.getType());
  default:
    return call.refuseForm();
  }
}

ir::Values lowerByFamily(const IntrinsicCall& call) {
  switch (call.intrinsic.family) {
  case Family::Float:
    return lowerFloatFunction(call);
  case Family::Integer:
    return lowerIntegerFunction(call);
  case Family::Conversion:
    return lowerConversion(call);
  case Family::Memory:
    return lowerMemoryFunction(call);
  case Family::Atomic:
    return lowerAtomic(call);
  case Family::Barrier:
    return lowerBarrier(call);
  case Family::Simd:
    return lowerSimdFunction(call);
  case Family::Matrix:
    return lowerMatrixFunction(call);
  case Family::AsyncCopy:
    return lowerAsyncCopy(call);
  case Family::Texture:
    return lowerTextureFunction(call);
  case Family::Fragment:
    return lowerFragmentFunction(call);
  case Family::Tile:
    return lowerTileFunction(call);
  case Family::Mesh:
    return lowerMeshFunction(call);
  case Family::Other:
  case Family::Table:
    break;
  case Family::Ray:
    return lowerRayFunction(call);
  case Family::Command:
    return lowerCommand(call);
  }
  return lowerOther(call);
}

/// LLVM's verifier knows nothing of `air.*`, so a file may declare them with any types.
bool fitsItsDeclaration(const IntrinsicCall& call, Leaves results, size_t firstInstruction) {
  bool wellTyped = true;
  const auto check = [&](const ir::Instruction& built) { wellTyped &= ir::isWellTyped(built); };
  for (ir::Value built : llvm::drop_begin(call.context.builder.region(), firstInstruction)) {
    check(*built);
    for (const ir::Region& inner : built->regions())
      ir::walk(inner, check);
  }
  const auto typeOf = [](ir::Value value) { return value->type; };
  return wellTyped && (call.instruction.use_empty() ||
                       llvm::equal(llvm::map_range(results, typeOf),
                                   call.context.leafTypes(call.instruction.getType())));
}

void refuseCallee(Context& context, const llvm::Function* callee) {
  if (!callee) {
    context.refuse(code::kUnsupportedInstruction,
                   "a call has other types than its function, or is of inline assembly",
                   "if Apple's compiler produced this file, please report it");
  } else if (callee->getName().starts_with("air.") || callee->isIntrinsic()) {
    context.refuse(code::kUnsupportedIntrinsic, "'" + callee->getName() + "' is not supported yet",
                   "do without it, or switch it off with a function constant");
  } else {
    context.refuse(code::kUnresolvedSymbol,
                   "the module calls '" + callee->getName() + "' but does not define it",
                   "add the library that defines it, with --library or 'libraries'");
  }
}

} // namespace

std::optional<uint64_t> IntrinsicCall::constant(size_t index) const {
  const auto* number = index < size() ? llvm::dyn_cast<llvm::ConstantInt>(operand(index)) : nullptr;
  return number ? std::optional(number->getLimitedValue()) : std::nullopt;
}

ir::Values IntrinsicCall::refuseForm() const {
  context.refuse(code::kUnsupportedIntrinsic,
                 "'" + instruction.getCalledFunction()->getName() +
                     "' is called with operands that it is not known to take",
                 "if Apple's compiler produced this file, please report it");
  return context.zeros(instruction.getType());
}

ir::Values lowerExternalCall(Context& context, const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const auto& markers = context.prepared.markers;
  if (const auto marker = markers.find(callee); marker != markers.end())
    return readSpecialized(context, marker->second);
  if (const air::Argument* point = controlPointReadBy(context, callee))
    return readControlPoint(context, *point, call);
  const air::Intrinsic* intrinsic = callee ? context.intrinsicOf(*callee) : nullptr;
  if (!intrinsic) {
    refuseCallee(context, callee);
    return {};
  }
  const IntrinsicCall known{context, call, *intrinsic};
  if (known.size() < intrinsic->leastOperands)
    return known.refuseForm();
  const size_t firstInstruction = context.builder.region().size();
  ir::Values results = lowerByFamily(known);
  if (!context.failure() && !fitsItsDeclaration(known, results, firstInstruction))
    return known.refuseForm();
  return results;
}

} // namespace metal2vulkan::lower
