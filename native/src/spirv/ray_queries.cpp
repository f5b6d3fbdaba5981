#include "spirv/ray_queries.h"

#include "ir/ray_query.h"

namespace metal2vulkan::spirv {
namespace {

using spv::Op;

/// In the order of `ir::kRayFields`.
constexpr std::array<Op, ir::kRayFields.size()> kGetters{
    Op::OpRayQueryGetIntersectionTypeKHR,
    Op::OpRayQueryGetIntersectionTKHR,
    Op::OpRayQueryGetIntersectionInstanceIdKHR,
    Op::OpRayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR,
    Op::OpRayQueryGetIntersectionGeometryIndexKHR,
    Op::OpRayQueryGetIntersectionPrimitiveIndexKHR,
    Op::OpRayQueryGetIntersectionBarycentricsKHR,
    Op::OpRayQueryGetIntersectionFrontFaceKHR,
    Op::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR,
    Op::OpRayQueryGetIntersectionObjectRayOriginKHR,
    Op::OpRayQueryGetIntersectionObjectRayDirectionKHR,
};

} // namespace

Id RayQueryPrinter::query() {
  if (query_ != 0)
    return query_;
  writer_.require(spv::Capability::RayQueryKHR);
  // For the flag that skips triangles. Every device that has ray queries has it.
  writer_.require(spv::Capability::RayTraversalPrimitiveCullingKHR);
  return query_ = writer_.globalVariable(writer_.sharedType(Op::OpTypeRayQueryKHR, {}),
                                         spv::StorageClass::Private);
}

Id RayQueryPrinter::printGet(const ir::Instruction& get) {
  const auto access = get.payload<ir::RayAccess>();
  const Op opcode = kGetters.at(access.field);
  Words operands{query()};
  if (opcode != Op::OpRayQueryGetIntersectionCandidateAABBOpaqueKHR)
    operands.push_back(writer_.number(access.committed ? 1 : 0));
  return writer_.emit(opcode, writer_.type(get.type), operands);
}

Id RayQueryPrinter::print(const ir::Instruction& step) {
  const Id own = query();
  Words operands = writer_.idsOf(step.operands);
  switch (step.op) {
  case ir::Op::RayGet:
    return printGet(step);
  case ir::Op::RayProceed:
    return writer_.emit(Op::OpRayQueryProceedKHR, writer_.type(ir::kBool), own);
  case ir::Op::RayBegin:
    operands[0] =
        writer_.emit(Op::OpConvertUToAccelerationStructureKHR,
                     writer_.sharedType(Op::OpTypeAccelerationStructureKHR, {}), operands[0]);
    writer_.code.add(Op::OpRayQueryInitializeKHR, own, operands);
    return 0;
  case ir::Op::RayCommit:
    writer_.code.add(operands.empty() ? Op::OpRayQueryConfirmIntersectionKHR
                                      : Op::OpRayQueryGenerateIntersectionKHR,
                     own, operands);
    return 0;
  default:
    writer_.code.add(Op::OpRayQueryTerminateKHR, own);
    return 0;
  }
}

} // namespace metal2vulkan::spirv
