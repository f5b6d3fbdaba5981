#include "ir/texture_call.h"

namespace metal2vulkan::ir {

TextureCall::TextureCall(const Instruction& access)
    : op(access.op), type(access.type), component(access.payload<TextureAccess>().component) {
  const auto form = access.payload<TextureAccess>();
  llvm::ArrayRef<Value> rest = access.operands;
  const auto take = [&](bool isPresent) { return isPresent ? rest.consume_front() : nullptr; };
  texture = take(true);
  sampler = take(op == Op::Sample || op == Op::Gather);
  coordinate = take(true);
  texel = take(op == Op::WriteTexel);
  reference = take(form.reference);
  bias = take(form.bias);
  level = take(form.level);
  gradientX = take(form.gradients);
  gradientY = take(form.gradients);
  offset = take(form.offset);
  sample = take(form.sample);
  minLevel = take(form.minLevel);
}

Value TextureCall::emit(Builder& builder) const {
  llvm::SmallVector<Value, 12> operands{texture,   sampler, coordinate, texel,
                                        reference, bias,    level,      gradientX,
                                        gradientY, offset,  sample,     minLevel};
  llvm::erase(operands, nullptr);
  return builder.emit(op, type, operands,
                      toLiteral(TextureAccess{.reference = reference != nullptr,
                                              .bias = bias != nullptr,
                                              .level = level != nullptr,
                                              .gradients = gradientX != nullptr,
                                              .offset = offset != nullptr,
                                              .sample = sample != nullptr,
                                              .minLevel = minLevel != nullptr,
                                              .component = component}));
}

} // namespace metal2vulkan::ir
