#include "ir/texture_access.h"

namespace metal2vulkan::ir {
namespace {

constexpr size_t kCoordinate = 2;

/// A sample's operands, cut where its bias, level or gradients stand.
struct SampleParts {
  explicit SampleParts(const Instruction& sample) : access(sample.payload<TextureAccess>()) {
    const auto bounds = llvm::ArrayRef<Value>(sample.operands);
    before = Values(bounds.take_front(kCoordinate + 1 + (access.reference ? 1 : 0)));
    after = Values(bounds.drop_front(before.size()));
    if (std::exchange(access.bias, false))
      bias = take(0);
  }

  Value take(size_t position) {
    Value taken = after[position];
    after.erase(after.begin() + position);
    return taken;
  }

  Value emit(Builder& builder, Type type, llvm::ArrayRef<Value> between) {
    before.append(between.begin(), between.end());
    before.append(after);
    return builder.emit(Op::Sample, type, before, toLiteral(access));
  }

  TextureAccess access;
  Values before;
  Value bias = nullptr;
  Values after;
};

} // namespace

Value descriptorIndex(const Instruction& access, size_t handle) {
  const auto isArray = [&](size_t position) {
    return access.operands[position]->resource().isArray();
  };
  if (!isArray(handle))
    return nullptr;
  const bool isLast = handle == 1 || !takesSampler(access.op) || !isArray(1);
  return access.operands[access.operands.size() - (isLast ? 1 : 2)];
}

llvm::ArrayRef<Value> plainOperands(const Instruction& access) {
  const size_t handles = takesSampler(access.op) ? 2 : 1;
  const auto isArray = [](Value handle) { return handle->resource().isArray(); };
  return access.operands.drop_front(handles).drop_back(
      llvm::count_if(access.operands.take_front(handles), isArray));
}

bool hasImplicitLevel(const Instruction& instruction) {
  const auto access = instruction.payload<TextureAccess>();
  return instruction.op == Op::Sample && !access.level && !access.gradients;
}

Value directionOf(Builder& builder, const Instruction& sample) {
  Value coordinate = sample.operands[kCoordinate];
  const bool hasLayer = sample.operands[0]->resource().shape.arrayed;
  return builder.firstLanes(coordinate, coordinate->type.lanes - (hasLayer ? 1 : 0));
}

Value sampleWithGradients(Builder& builder, const Instruction& sample, Gradients gradients) {
  SampleParts parts(sample);
  parts.access.gradients = true;
  gradients = gradients.biased(builder, parts.bias);
  return parts.emit(builder, sample.type, {gradients.x, gradients.y});
}

Value sampleFirstLevel(Builder& builder, const Instruction& sample) {
  SampleParts parts(sample);
  parts.access.level = true;
  Expr level(builder, parts.bias ? parts.bias : builder.zero(kF32));
  if (std::exchange(parts.access.minLevel, false))
    level = max(level, parts.take(parts.access.offset ? 1 : 0));
  return parts.emit(builder, sample.type, Value{level});
}

} // namespace metal2vulkan::ir
