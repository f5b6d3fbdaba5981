#include "lower/patches.h"

#include "lower/conversions.h"
#include "lower/resources.h"
#include "lower/stage_in.h"
#include "lower/stage_inputs.h"

namespace metal2vulkan::lower {
namespace {

constexpr std::string_view kPatchIndices = "patch_indices";

/// Zero when it is not known.
uint32_t knownControlPoints(const Context& context) {
  const uint32_t declared = context.entry.patch.value_or(air::PatchShape{}).controlPoints;
  return declared != 0 ? declared : context.options.tessellation.controlPoints.value_or(0);
}

ir::Resource& patchIndexBuffer(ir::Module& module) {
  for (ir::Resource& known : module.resources)
    if (known.role == kPatchIndices)
      return known;
  ir::Resource& buffer = module.addResource(ir::ResourceKind::Buffer, std::string(kPatchIndices));
  buffer.role = kPatchIndices;
  buffer.layout = {.typeName = "uint", .size = 4};
  return buffer;
}

/// Vulkan's vertex input serves an attribute unless it is described, or the patches are indexed.
ir::Value readAttribute(Context& context, const air::Argument& field, ir::Type type, Expr index) {
  const uint32_t location = slotOf(context, field);
  ir::DeclaredPort declared{.name = field.name.str(), .typeName = field.typeName.str()};
  ir::Value value = nullptr;
  if (context.options.stageInput.attributes.contains(location) ||
      context.options.tessellation.patchIndices) {
    declared.attribute = "patch_control_point_input";
    value = fetchAttribute(context, field, type, index);
  } else {
    ir::Port& port = addInputPort(context, field, type, location);
    port.arrayLength = controlPointCount(context);
    declared.port = &port;
    value = context.builder.emit(Op::Input, type, {index}, 0, &port);
  }
  const auto isSame = [&](const ir::DeclaredPort& known) {
    return !known.output && known.name == declared.name && known.port == declared.port &&
           known.attribute == declared.attribute;
  };
  if (llvm::none_of(context.module.declaredPorts, isSame))
    context.module.declaredPorts.push_back(std::move(declared));
  return value;
}

} // namespace

void declarePatch(Context& context) {
  if (!context.entry.patch)
    return;
  if (context.entry.stage != Stage::Vertex)
    return context.refuse(code::kInvalidAir, "only a vertex function can have a patch");
  const uint32_t count = knownControlPoints(context);
  if (context.options.tessellation.controlPoints.value_or(count) != count)
    context.refuse(code::kInvalidOption,
                   "the function declares " + llvm::Twine(count) + " control points",
                   "leave tessellation.controlPoints out");
  context.module.patch = ir::Patch{.isQuad = context.entry.patch->isQuad,
                                   .controlPoints = std::max(count, 1U),
                                   .tessellator = context.options.tessellation};
}

uint32_t controlPointCount(Context& context) {
  const uint32_t count = knownControlPoints(context);
  if (count == 0)
    context.refuse(code::kDescriptorRequired,
                   "the function does not say how many control points a patch has",
                   "give their number as tessellation.controlPoints");
  return std::max(count, 1U);
}

Expr patchId(Context& context) {
  ir::Builder& builder = context.builder;
  const Expr drawn =
      context.input(ir::Builtin::PrimitiveId) + builder.hidden(ir::HiddenRole::PatchStart);
  if (!context.options.tessellation.patchIndices)
    return drawn;
  return context.expr(builder.load(ir::kI32, patchIndexBuffer(context.module), drawn * 4, 4));
}

ir::Value readPatchBuiltin(Context& context, llvm::StringRef role) {
  if (role == "position_in_patch")
    return context.input(ir::Builtin::TessCoord);
  return role == "patch_id" ? ir::Value{patchId(context)} : nullptr;
}

const air::Argument* controlPointReadBy(const Context& context, const llvm::Function* callee) {
  if (!callee || !context.entry.patch)
    return nullptr;
  const air::Argument* point = air::findArgument(context.entry, "patch_control_point_input");
  return point && point->controlPointReader == callee ? point : nullptr;
}

ir::Values readControlPoint(Context& context, const air::Argument& point,
                            const llvm::CallInst& call) {
  const llvm::Type* result = call.getType();
  const auto hasPort = [&](const llvm::Type* member) {
    return !portTypeOf(context, member).isVoid();
  };
  // An attribute is never an array, so those are padding.
  const auto attributes = llvm::make_filter_range(
      result->subtypes(), [](const llvm::Type* member) { return !member->isArrayTy(); });
  if (call.arg_empty() || !call.getArgOperand(0)->getType()->isIntegerTy(32) ||
      !result->isStructTy() || llvm::range_size(attributes) != point.fields.size() ||
      !llvm::all_of(attributes, hasPort)) {
    context.refuse(code::kInvalidAir,
                   "the metadata does not describe a control point's attributes");
    return {};
  }
  const Expr index = min(context.value(call.getArgOperand(0)), controlPointCount(context) - 1);
  // Which attributes the code takes out, if that is all that it does.
  const auto isRead = [&](size_t member) {
    return llvm::any_of(call.users(), [&](const llvm::User* user) {
      const auto* extraction = llvm::dyn_cast<llvm::ExtractValueInst>(user);
      return !extraction || extraction->getIndices().front() == member;
    });
  };
  ir::Values leaves;
  llvm::ArrayRef<air::Argument> fields = point.fields;
  for (const auto [member, type] : llvm::enumerate(result->subtypes())) {
    const air::Argument* field = type->isArrayTy() ? nullptr : &fields.consume_front();
    if (!field || field->enabled.value == 0U || !isRead(member)) {
      leaves.append(context.zeros(type));
      continue;
    }
    ir::Value value = readAttribute(context, *field, portTypeOf(context, type), index);
    leaves.push_back(convertNumber(context.expr(value), false, context.scalarType(type), false));
  }
  return leaves;
}

} // namespace metal2vulkan::lower
