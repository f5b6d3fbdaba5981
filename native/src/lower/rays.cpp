#include "ir/ray_query.h"
#include "lower/intrinsics.h"

namespace metal2vulkan::lower {
namespace {

using air::IntrinsicId;

ir::Values emitStep(const IntrinsicCall& call, Op op, llvm::ArrayRef<ir::Type> types) {
  ir::Values operands;
  for (size_t index = 0; index < call.size(); ++index)
    operands.push_back(call[index]);
  if (!llvm::equal(llvm::map_range(operands, [](ir::Value it) { return it->type; }), types))
    return call.refuseForm();
  call.context.builder.emit(op, ir::kVoid, operands);
  return {};
}

ir::Values readField(const IntrinsicCall& call) {
  const auto committed = call.constant(0);
  for (const auto [index, field] : llvm::enumerate(ir::kRayFields)) {
    if (!committed || !call.intrinsic.has(field.name))
      continue;
    const ir::RayAccess access{static_cast<uint8_t>(index), *committed != 0};
    return {call.context.builder.emit(Op::RayGet, field.type, {}, ir::toLiteral(access))};
  }
  return call.refuseForm();
}

} // namespace

ir::Values lowerRayFunction(const IntrinsicCall& call) {
  Context& context = call.context;
  if (context.options.target == Target::Wgsl)
    context.refuse(code::kNotInWebGpu, "WebGPU has no ray tracing", "translate it for Vulkan");
  switch (call.intrinsic.id) {
  case IntrinsicId::QueryBegin:
    return emitStep(call, Op::RayBegin, ir::kRayOperands);
  case IntrinsicId::QueryProceed:
    return {context.builder.emit(Op::RayProceed, ir::kBool, {})};
  case IntrinsicId::QueryGet:
    return readField(call);
  case IntrinsicId::QueryCommit:
    return emitStep(call, Op::RayCommit, llvm::ArrayRef(&ir::kF32, call.size() > 0 ? 1 : 0));
  case IntrinsicId::QueryEnd:
    return emitStep(call, Op::RayEnd, {});
  default:
    // The linker has expanded every form that is supported.
    context.refuse(code::kUnsupportedIntrinsic,
                   "'" + call.instruction.getCalledFunction()->getName() +
                       "' is not supported with these tags and operands",
                   "give the intersector no tags but instancing and triangle_data");
    return context.zeros(call.instruction.getType());
  }
}

} // namespace metal2vulkan::lower
