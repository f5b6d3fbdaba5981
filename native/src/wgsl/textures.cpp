#include "wgsl/textures.h"

#include "ir/texture_call.h"

namespace metal2vulkan::wgsl {
namespace {

using ir::Op;
using ir::Value;

std::string shapeOf(air::TextureShape shape) {
  std::string name = shape.multisampled ? "multisampled_2d" : "2d";
  if (shape.dimension != air::Dimension::D2)
    name = shape.dimension == air::Dimension::D3 ? "3d" : "cube";
  return shape.arrayed ? name + "_array" : name;
}

const char* functionOf(const ir::TextureCall& access) {
  if (access.op != Op::Sample && access.op != Op::Gather)
    return access.texel ? "textureStore" : "textureLoad";
  if (access.op == Op::Gather)
    return access.reference ? "textureGatherCompare" : "textureGather";
  if (access.reference)
    return access.level ? "textureSampleCompareLevel" : "textureSampleCompare";
  if (access.level || access.gradientX)
    return access.level ? "textureSampleLevel" : "textureSampleGrad";
  return access.bias ? "textureSampleBias" : "textureSample";
}

Code spellTexelAccess(const ir::Instruction& instruction, llvm::ArrayRef<Code> operands,
                      Globals& globals) {
  const ir::TextureCall access(instruction);
  const ir::Resource& texture = access.texture->resource();
  const bool isSigned = texture.sampleType == ir::SampleType::Sint;
  const auto codeOf = [&](Value operand) -> const Code& {
    return operands[llvm::find(instruction.operands, operand) - instruction.operands.begin()];
  };
  llvm::SmallVector<std::string, 8> arguments;
  const auto add = [&](Value operand, bool asSigned = false) {
    if (operand)
      arguments.push_back(asSigned ? toSigned(codeOf(operand), operand->type).text
                                   : codeOf(operand).text);
  };

  if (access.op == Op::Gather && !access.reference)
    arguments.push_back(std::to_string(access.component));
  add(access.texture);
  add(access.sampler);
  if (texture.shape.arrayed) {
    const size_t axes = access.coordinate->type.lanes - 1;
    const llvm::StringRef letters = "xyzw";
    arguments.push_back(lanes(codeOf(access.coordinate), letters.take_front(axes)).text);
    const Code layer = lanes(codeOf(access.coordinate), letters.substr(axes, 1));
    arguments.push_back(access.sampler ? call("u32", layer.text).text : layer.text);
  } else {
    add(access.coordinate);
  }
  add(access.texel, isSigned);
  for (Value operand : {access.reference, access.bias, access.reference ? nullptr : access.level,
                        access.gradientX, access.gradientY, access.sample})
    add(operand);
  add(access.offset, true);

  if (access.op == Op::Sample && !access.level && !access.gradientX)
    globals.ignoredRules.insert("derivative_uniformity");
  const Code code = call(functionOf(access), arguments);
  return isSigned && !access.texel ? fromSigned(code, access.type) : code;
}

} // namespace

std::string handleTypeOf(const ir::Resource& resource) {
  if (resource.kind == ir::ResourceKind::Sampler)
    return resource.compares ? "sampler_comparison" : "sampler";
  const std::string shape = shapeOf(resource.shape);
  if (resource.storageImage) {
    const std::string access = resource.read ? (resource.written ? "read_write" : "read") : "write";
    return "texture_storage_" + shape + "<" + std::string(resource.webgpu.format) + ", " + access +
           ">";
  }
  if (resource.compares)
    return "texture_depth_" + shape;
  const ir::Type lane = resource.sampleType == ir::SampleType::Float ? ir::kF32 : ir::kI32;
  return "texture_" + shape + "<" + nameOf(lane, resource.sampleType == ir::SampleType::Sint) + ">";
}

Code spellTextureAccess(const ir::Instruction& access, llvm::ArrayRef<Code> operands,
                        Globals& globals) {
  if (ir::accessesTexels(access.op))
    return spellTexelAccess(access, operands, globals);
  const std::string& texture = operands[0].text;
  if (access.op == Op::TextureLevels || access.op == Op::TextureSamples)
    return call(access.op == Op::TextureLevels ? "textureNumLevels" : "textureNumSamples", texture);
  if (access.op != Op::TextureSize)
    return {};
  Code size = operands.size() > 1 && !access.operands[1]->is(0)
                  ? call("textureDimensions", {texture, operands[1].text})
                  : call("textureDimensions", texture);
  if (!access.operands[0]->resource().shape.arrayed)
    return size;
  return call(nameOf(access.type), {size.text, call("textureNumLayers", texture).text});
}

bool repeatsOperand(const ir::Instruction& access, Value operand) {
  return ir::accessesTexels(access.op) && access.operands[0]->resource().shape.arrayed &&
         ir::TextureCall(access).coordinate == operand;
}

} // namespace metal2vulkan::wgsl
