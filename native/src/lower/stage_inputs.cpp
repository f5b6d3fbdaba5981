#include "lower/stage_inputs.h"

#include "lower/conversions.h"
#include "lower/handles.h"
#include "lower/imageblocks.h"
#include "lower/patches.h"
#include "lower/pointers.h"
#include "lower/resources.h"
#include "lower/simd.h"
#include "lower/stage_in.h"
#include "lower/tiles.h"

namespace metal2vulkan::lower {
namespace {

using ir::Builtin;

struct BuiltinRow {
  std::string_view role;
  Stage stage;
  Builtin builtin;
};

constexpr std::array kBuiltins{
    BuiltinRow{"thread_position_in_grid", Stage::Kernel, Builtin::ThreadInGrid},
    BuiltinRow{"thread_position_in_threadgroup", Stage::Kernel, Builtin::ThreadInThreadgroup},
    BuiltinRow{"thread_index_in_threadgroup", Stage::Kernel, Builtin::ThreadIndex},
    BuiltinRow{"threadgroup_position_in_grid", Stage::Kernel, Builtin::ThreadgroupInGrid},
    BuiltinRow{"threads_per_threadgroup", Stage::Kernel, Builtin::ThreadsPerThreadgroup},
    BuiltinRow{"dispatch_threads_per_threadgroup", Stage::Kernel,
               Builtin::DispatchThreadsPerThreadgroup},
    BuiltinRow{"threads_per_grid", Stage::Kernel, Builtin::ThreadsPerGrid},
    BuiltinRow{"threadgroups_per_grid", Stage::Kernel, Builtin::ThreadgroupsPerGrid},
    BuiltinRow{"simdgroup_index_in_threadgroup", Stage::Kernel, Builtin::SimdGroupIndex},
    BuiltinRow{"vertex_id", Stage::Vertex, Builtin::VertexIndex},
    BuiltinRow{"instance_id", Stage::Vertex, Builtin::InstanceIndex},
    BuiltinRow{"base_vertex", Stage::Vertex, Builtin::BaseVertex},
    BuiltinRow{"base_instance", Stage::Vertex, Builtin::BaseInstance},
    BuiltinRow{"position", Stage::Fragment, Builtin::FragCoord},
    BuiltinRow{"front_facing", Stage::Fragment, Builtin::FrontFacing},
    BuiltinRow{"point_coord", Stage::Fragment, Builtin::PointCoord},
    BuiltinRow{"primitive_id", Stage::Fragment, Builtin::PrimitiveId},
    BuiltinRow{"sample_id", Stage::Fragment, Builtin::SampleId},
    BuiltinRow{"sample_mask_in", Stage::Fragment, Builtin::SampleMask},
    BuiltinRow{"sample_mask", Stage::Fragment, Builtin::SampleMask},
    BuiltinRow{"render_target_array_index", Stage::Fragment, Builtin::Layer},
    BuiltinRow{"viewport_array_index", Stage::Fragment, Builtin::ViewportIndex},
};

struct HiddenRow {
  std::string_view role;
  bool ofKernels;
  ir::HiddenRole value;
};

/// The built-ins that only the host knows.
constexpr std::array kHiddenBuiltins{
    HiddenRow{"amplification_id", false, ir::HiddenRole::AmplificationId},
    HiddenRow{"amplification_count", false, ir::HiddenRole::AmplificationCount},
    HiddenRow{"stage_in_grid_origin", true, ir::HiddenRole::StageInOrigin},
    HiddenRow{"grid_origin", true, ir::HiddenRole::StageInOrigin},
    HiddenRow{"stage_in_grid_size", true, ir::HiddenRole::StageInSize},
    HiddenRow{"grid_size", true, ir::HiddenRole::StageInSize},
};

/// The built-ins that count SIMD-groups and quads.
ir::Value readGroupBuiltin(Context& context, llvm::StringRef role) {
  constexpr uint32_t kQuad = 4;
  if (role == "thread_index_in_simdgroup")
    return simdLane(context);
  if (role == "thread_index_in_quadgroup")
    return simdLane(context) % kQuad;
  if (role == "threads_per_simdgroup" || role == "thread_execution_width")
    return simdWidth(context);
  if (!hasThreadgroups(context.entry.stage))
    return nullptr;
  if (role == "quadgroup_index_in_threadgroup")
    return context.input(Builtin::ThreadIndex) / kQuad;
  const Builtin size = role.consume_front("dispatch_") ? Builtin::DispatchThreadsPerThreadgroup
                                                       : Builtin::ThreadsPerThreadgroup;
  if (role != "simdgroups_per_threadgroup" && role != "quadgroups_per_threadgroup")
    return nullptr;
  const uint32_t width = role.starts_with("quad") ? kQuad : context.options.simdWidth;
  return (threadCount(context, size) + (width - 1)) / width;
}

/// With `onlyIfSure`, an argument counts only if no unset function constant can switch it off.
bool shadesEachSample(const Context& context, bool onlyIfSure = false) {
  const auto asksForIt = [&](const air::Argument& argument) {
    const llvm::StringRef role = argument.role;
    const bool isInterpolated =
        role == "fragment_input" || role == "position" || role == "barycentric_coord";
    return argument.enabled.value.value_or(onlyIfSure ? 0 : 1) != 0 &&
           (role == "sample_id" || (isInterpolated && argument.has("sample")) ||
            ((role == "render_target" || role == "imageblock_data") &&
             context.options.sampleCount > 1U));
  };
  // To write a part of an imageblock is to read the rest.
  const auto fetches = [&](const air::Argument& result) {
    return !result.master.empty() && asksForIt(result);
  };
  return context.entry.stage == Stage::Fragment &&
         (llvm::any_of(context.entry.arguments, asksForIt) ||
          llvm::any_of(context.entry.results, fetches));
}

void chooseCoverage(Context& context, const air::Argument& mask) {
  ir::Module& module = context.module;
  const bool isPostDepth = mask.has("post_depth_coverage");
  const auto isMask = [](const ir::Port& port) {
    return !port.output && port.builtin == Builtin::SampleMask;
  };
  if (isPostDepth && !module.earlyFragmentTests)
    context.refuse(code::kInvalidAir, "[[post_depth_coverage]] needs [[early_fragment_tests]]");
  // Vulkan has one mask.
  else if (std::exchange(module.postDepthCoverage, isPostDepth) != isPostDepth &&
           llvm::any_of(module.ports, isMask))
    context.refuse(code::kUnsupportedArgument,
                   "sample masks from both before and after the depth test are not supported",
                   "use one of them");
  // Metal gives the whole pixel's, and Vulkan only the bit of the current sample.
  else if (shadesEachSample(context) && context.options.sampleCount != 1U)
    context.refuse(code::kUnsupportedArgument,
                   "'" + mask.name +
                       " [[sample_mask]]' is not supported in a function that runs for each sample",
                   "use 1 << [[sample_id]], or give sampleCount 1 for a target with one sample");
}

ir::Sampling samplingOf(const air::Argument& argument) {
  if (argument.has("sample"))
    return ir::Sampling::Sample;
  return argument.has("centroid") ? ir::Sampling::Centroid : ir::Sampling::Center;
}

ir::Value readBarycentric(Context& context, const air::Argument& argument) {
  const size_t known = context.module.ports.size();
  ir::Port& port = context.module.builtinInput(
      argument.has("no_perspective") ? Builtin::LinearBarycentric : Builtin::Barycentric);
  // Vulkan has each of the two only once.
  if (port.id < known && port.sampling != samplingOf(argument))
    return nullptr;
  port.sampling = samplingOf(argument);
  return context.builder.input(port);
}

ir::Value readBuiltin(Context& context, const air::Argument& argument) {
  context.module.awareOfSimdGroups |= argument.role.contains("simdgroup") ||
                                      argument.role.contains("quadgroup") ||
                                      argument.role == "thread_execution_width";
  for (const HiddenRow& row : kHiddenBuiltins)
    if (argument.role == llvm::StringRef(row.role) &&
        row.ofKernels == (context.entry.stage == Stage::Kernel))
      return context.builder.hidden(row.value);
  if (argument.role == "barycentric_coord" && context.entry.stage == Stage::Fragment)
    return readBarycentric(context, argument);
  if (ir::Value value = context.entry.patch ? readPatchBuiltin(context, argument.role)
                                            : readTileBuiltin(context, argument.role))
    return value;
  const Stage stage = hasThreadgroups(context.entry.stage) ? Stage::Kernel : context.entry.stage;
  const auto row = llvm::find_if(kBuiltins, [&](const BuiltinRow& candidate) {
    return argument.role == llvm::StringRef(candidate.role) && candidate.stage == stage;
  });
  if (row == kBuiltins.end())
    return readGroupBuiltin(context, argument.role);
  if (context.entry.patch &&
      (row->builtin == Builtin::VertexIndex || row->builtin == Builtin::BaseVertex))
    return nullptr;
  if (row->builtin == Builtin::SampleMask)
    chooseCoverage(context, argument);
  const Expr value = context.input(row->builtin);
  if (row->builtin != Builtin::FragCoord || !shadesEachSample(context))
    return value;
  // Metal's position stays at the pixel's centre, where Vulkan's moves to the sample.
  ir::Values lanes = context.builder.lanesOf(value);
  for (ir::Value& lane : llvm::MutableArrayRef(lanes).take_front(2))
    lane = context.expr(lane).apply(Op::Floor) + 0.5;
  return context.builder.construct(lanes);
}

/// An `interpolant` is a pointer, so only its name tells its type.
void addInterpolant(Context& context, const air::Argument& argument, RootId root,
                    const reflect::VaryingLocations& locations) {
  llvm::StringRef name = argument.typeName;
  if (name.consume_front("interpolant<"))
    name = name.split(',').first;
  const unsigned lanes = name.ends_with("2") || name.ends_with("3") || name.ends_with("4")
                             ? static_cast<unsigned>(name.back() - '0')
                             : 1;
  const std::string key = argument.matchingKey().str();
  ir::Port& port = addInputPort(context, argument, ir::kF32.withLanes(lanes), locations.at(key));
  context.interpolants[root] = &port;
  context.module.declaredPorts.push_back(
      {.name = argument.name.str(), .typeName = name.str(), .key = key, .port = &port});
}

ir::Value readInput(Context& context, const air::Argument& argument, const llvm::Type* type,
                    const reflect::VaryingLocations& locations) {
  const ir::Type portType = portTypeOf(context, type);
  if (portType.isVoid())
    return nullptr;
  ir::DeclaredPort declared{.name = argument.name.str(), .typeName = argument.typeName.str()};
  ir::Value value = nullptr;
  if (argument.role == "vertex_input" && context.entry.stage == Stage::Vertex &&
      !context.entry.patch) {
    ir::Port& port = addInputPort(context, argument, portType, slotOf(context, argument));
    declared.port = &port;
    value = context.builder.input(port);
  } else if (argument.role == "fragment_input" && context.entry.stage == Stage::Fragment) {
    declared.key = argument.matchingKey();
    ir::Port& port = addInputPort(context, argument, portType, locations.at(declared.key));
    declared.port = &port;
    value = context.builder.input(port);
  } else if ((argument.role == "stage_in" && context.entry.stage == Stage::Kernel) ||
             (argument.role == "patch_input" && context.entry.patch)) {
    declared.attribute = argument.role;
    value = fetchAttribute(context, argument, portType);
  } else if (argument.role == "render_target" && context.entry.stage == Stage::Fragment) {
    declared.attribute = argument.role;
    value = readColor(context, argument, portType);
  } else {
    declared.attribute = argument.role;
    value = readBuiltin(context, argument);
  }
  if (!value || value->type.lanes < portType.lanes || value->type.isFloat() != portType.isFloat())
    return nullptr;
  context.module.declaredPorts.push_back(std::move(declared));
  value = context.builder.firstLanes(value, portType.lanes);
  return convertNumber(context.expr(value), false, context.scalarType(type), false);
}

} // namespace

Expr threadCount(Context& context, Builtin size) {
  const ir::Values lanes = context.builder.lanesOf(context.input(size));
  return context.expr(lanes[0]) * lanes[1] * lanes[2];
}

ir::Value readColor(Context& context, const air::Argument& argument, ir::Type type) {
  const Handle color = attachmentOf(context, argument, type);
  ir::Values operands{context.builder.zero(ir::kI32.withLanes(2))};
  const ir::TextureAccess access{.sample = color.resource->shape.multisampled};
  if (access.sample)
    operands.push_back(context.input(Builtin::SampleId));
  return emitOn(context, color, Op::ReadTexel, type.withLanes(ir::kMaxLanes), operands,
                ir::toLiteral(access));
}

ir::Port& addInputPort(Context& context, const air::Argument& argument, ir::Type type,
                       uint32_t location) {
  const bool isSigned = type.isInt() && air::isSignedType(argument.typeName);
  const bool flat = argument.isVarying() && (argument.has("flat") || type.isInt());
  const bool perspective = !argument.has("no_perspective") || flat;
  const ir::Sampling sampling = flat ? ir::Sampling::Center : samplingOf(argument);
  // Function constants may choose between attributes at one location.
  for (ir::Port& known : context.module.ports) {
    if (known.output || known.builtin != Builtin::None || known.location != location)
      continue;
    if (known.type != type || known.isSigned != isSigned)
      context.requireConstants("the type of input " + llvm::Twine(location));
    else if (known.flat != flat || known.perspective != perspective || known.sampling != sampling)
      context.requireConstants("the interpolation of input " + llvm::Twine(location));
    return known;
  }
  ir::Port& port = context.module.addPort(type, false);
  port.location = location;
  port.isSigned = isSigned;
  port.flat = flat;
  port.perspective = perspective;
  port.sampling = sampling;
  if (!argument.isVarying())
    return port;
  const auto& perPrimitive = context.options.perPrimitive;
  port.perPrimitive =
      perPrimitive &&
      (perPrimitive->contains(argument.name) || perPrimitive->contains(argument.key)) &&
      context.options.target != Target::Wgsl;
  return port;
}

ir::Type portTypeOf(Context& context, const llvm::Type* type) {
  const unsigned lanes = context.keptLanes(type);
  if ((!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) || lanes > ir::kMaxLanes ||
      context.isMatrix(type) || type->getScalarSizeInBits() > 32)
    return ir::kVoid;
  return (type->isFPOrFPVectorTy() ? ir::kF32 : ir::kI32).withLanes(lanes);
}

void lowerStageInputs(Context& context, const reflect::VaryingLocations& locations) {
  if (shadesEachSample(context)) {
    if (!shadesEachSample(context, /*onlyIfSure=*/true) && context.options.sampleCount != 1U)
      context.requireConstants("whether the function runs for each sample");
    context.module.builtinInput(Builtin::SampleId);
  }
  for (const llvm::Argument& parameter : context.entry.function->args()) {
    const auto argument = llvm::find_if(context.entry.arguments, [&](const air::Argument& listed) {
      return listed.parameter == parameter.getArgNo();
    });
    if (parameter.use_empty())
      continue;
    if (argument == context.entry.arguments.end()) {
      context.refuse(code::kInvalidAir, "the metadata does not describe parameter " +
                                            llvm::Twine(parameter.getArgNo()));
      return;
    }
    const llvm::Type* type = parameter.getType();
    if (type->isPointerTy()) {
      context.define(&parameter,
                     settlePointer(context, context.roots.of(&parameter), context.zeros(type)));
      if (argument->role == "fragment_input" && argument->enabled.value != 0U &&
          context.entry.stage == Stage::Fragment)
        addInterpolant(context, *argument, context.roots.of(&parameter).front(), locations);
    } else if (argument->enabled.value == 0U || argument->role == "imageblock") {
      context.define(&parameter, context.zeros(type));
    } else if (argument->role == "imageblock_data") {
      context.define(&parameter, readImageblockData(context, *argument, parameter.getType()));
    } else if (ir::Value value = readInput(context, *argument, type, locations)) {
      context.define(&parameter, value);
    } else {
      refuseArgument(context, *argument);
    }
  }
}

} // namespace metal2vulkan::lower
