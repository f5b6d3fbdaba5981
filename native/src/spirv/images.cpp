#include "spirv/images.h"

namespace metal2vulkan::spirv {
namespace {

using air::Dimension;
using spv::Capability;
using spv::Decoration;
using spv::Op;

spv::Dim dimOf(Dimension dimension) {
  switch (dimension) {
  case Dimension::D1:
    return spv::Dim::Dim1D;
  case Dimension::D3:
    return spv::Dim::Dim3D;
  case Dimension::Cube:
    return spv::Dim::Cube;
  case Dimension::Buffer:
    return spv::Dim::Buffer;
  default:
    return spv::Dim::Dim2D;
  }
}

Op sampleOpcodeOf(ir::Op op, ir::TextureAccess form) {
  if (op == ir::Op::Gather)
    return form.reference ? Op::OpImageDrefGather : Op::OpImageGather;
  if (form.level || form.gradients)
    return form.reference ? Op::OpImageSampleDrefExplicitLod : Op::OpImageSampleExplicitLod;
  return form.reference ? Op::OpImageSampleDrefImplicitLod : Op::OpImageSampleImplicitLod;
}

/// Vulkan checks an offset's range by its type, so a negative one must be signed.
Id signedOffset(Writer& writer, const ir::Instruction& offset) {
  const Id type = writer.signedType(offset.type);
  if (offset.op == ir::Op::Constant)
    return writer.sharedConstant(Op::OpConstant, type, word(offset.literal));
  if (!offset.isConstant())
    return writer.emit(Op::OpBitcast, type, writer.idOf(&offset));
  Words lanes;
  for (ir::Value lane : offset.operands)
    lanes.push_back(signedOffset(writer, *lane));
  return writer.sharedConstant(Op::OpConstantComposite, type, lanes);
}

} // namespace

Id ImagePrinter::texelType(const ir::Resource& texture, unsigned lanes) {
  if (texture.sampleType == ir::SampleType::Sint)
    return writer_.signedType(ir::kI32.withLanes(lanes));
  return writer_.type(
      (texture.sampleType == ir::SampleType::Uint ? ir::kI32 : ir::kF32).withLanes(lanes));
}

Id ImagePrinter::typeOf(const ir::Resource& resource) {
  if (resource.kind == ir::ResourceKind::Sampler)
    return writer_.sharedType(Op::OpTypeSampler, {});
  const air::TextureShape shape = resource.shape;
  return writer_.sharedType(Op::OpTypeImage,
                            {texelType(resource, 1), word(dimOf(shape.dimension)),
                             word(shape.depth), word(shape.arrayed), word(shape.multisampled),
                             resource.storageImage ? 2U : 1U, word(spv::ImageFormat::Unknown)});
}

void ImagePrinter::requireShape(const ir::Resource& texture) {
  const bool isStorage = texture.storageImage;
  const air::TextureShape shape = texture.shape;
  if (shape.dimension == Dimension::D1)
    writer_.require(isStorage ? Capability::Image1D : Capability::Sampled1D);
  if (shape.dimension == Dimension::Buffer)
    writer_.require(isStorage ? Capability::ImageBuffer : Capability::SampledBuffer);
  if (shape.dimension == Dimension::Cube && shape.arrayed)
    writer_.require(isStorage ? Capability::ImageCubeArray : Capability::SampledCubeArray);
  if (isStorage && shape.multisampled)
    writer_.require(shape.arrayed ? Capability::ImageMSArray : Capability::StorageImageMultisample);
  if (isStorage && texture.read)
    writer_.require(Capability::StorageImageReadWithoutFormat);
  if (isStorage && texture.written)
    writer_.require(Capability::StorageImageWriteWithoutFormat);
}

Id ImagePrinter::load(const ir::Resource& resource) {
  const Id type = typeOf(resource);
  Id& variable = variables_[resource.id];
  if (variable == 0) {
    variable = writer_.globalVariable(type, spv::StorageClass::UniformConstant);
    writer_.name(variable, resource.name);
    writer_.decorate(variable, Decoration::DescriptorSet, resource.set);
    writer_.decorate(variable, Decoration::Binding, resource.binding);
    if (resource.storageImage && !resource.read)
      writer_.decorate(variable, Decoration::NonReadable);
    if (resource.storageImage && !resource.written)
      writer_.decorate(variable, Decoration::NonWritable);
    if (resource.coherent)
      writer_.decorate(variable, Decoration::Coherent);
    if (resource.kind == ir::ResourceKind::Texture)
      requireShape(resource);
  }
  return writer_.emit(Op::OpLoad, type, variable);
}

void ImagePrinter::appendImageOperands(const ir::Instruction& access,
                                       llvm::ArrayRef<ir::Value> rest, Words& operands) {
  using Mask = spv::ImageOperandsMask;
  if (rest.empty())
    return;
  const auto form = access.payload<ir::TextureAccess>();
  const size_t maskPlace = operands.size();
  operands.push_back(0);
  const auto take = [&](bool isPresent, Mask bit) {
    if (!isPresent)
      return;
    operands[maskPlace] |= word(bit);
    operands.push_back(writer_.idOf(rest.consume_front()));
  };
  take(form.bias, Mask::Bias);
  take(form.level, Mask::Lod);
  take(form.gradients, Mask::Grad);
  take(form.gradients, Mask::Grad);
  const bool offsetVaries = form.offset && !rest.front()->isConstant();
  if (form.offset) {
    operands[maskPlace] |= word(offsetVaries ? Mask::Offset : Mask::ConstOffset);
    operands.push_back(signedOffset(writer_, *rest.consume_front()));
  }
  take(form.sample, Mask::Sample);
  take(form.minLevel, Mask::MinLod);
  if (offsetVaries)
    writer_.require(Capability::ImageGatherExtended);
  if (form.minLevel)
    writer_.require(Capability::MinLod);
}

Id ImagePrinter::emitTexel(Op opcode, const ir::Instruction& access,
                           llvm::ArrayRef<uint32_t> operands) {
  const ir::Resource& texture = access.operands[0]->resource();
  const Id texel = writer_.emit(opcode, texelType(texture, access.type.lanes), operands);
  return texture.sampleType == ir::SampleType::Sint
             ? writer_.emit(Op::OpBitcast, writer_.type(access.type), texel)
             : texel;
}

Id ImagePrinter::printSample(const ir::Instruction& access) {
  const ir::Resource& texture = access.operands[0]->resource();
  const auto form = access.payload<ir::TextureAccess>();
  const Id sampled =
      writer_.emit(Op::OpSampledImage, writer_.sharedType(Op::OpTypeSampledImage, typeOf(texture)),
                   {load(texture), load(access.operands[1]->resource())});
  Words operands{sampled, writer_.idOf(access.operands[2])};
  llvm::ArrayRef<ir::Value> rest = access.operands.drop_front(3);
  if (form.reference)
    operands.push_back(writer_.idOf(rest.consume_front()));
  else if (access.op == ir::Op::Gather)
    operands.push_back(writer_.number(form.component));
  appendImageOperands(access, rest, operands);
  return emitTexel(sampleOpcodeOf(access.op, form), access, operands);
}

Id ImagePrinter::printTexelAccess(const ir::Instruction& access) {
  const ir::Resource& texture = access.operands[0]->resource();
  Words operands{load(texture), writer_.idOf(access.operands[1])};
  if (access.op == ir::Op::ReadTexel) {
    appendImageOperands(access, access.operands.drop_front(2), operands);
    return emitTexel(texture.storageImage ? Op::OpImageRead : Op::OpImageFetch, access, operands);
  }
  const Id texel = writer_.idOf(access.operands[2]);
  operands.push_back(texture.sampleType == ir::SampleType::Sint
                         ? writer_.emit(Op::OpBitcast, texelType(texture, 4), texel)
                         : texel);
  appendImageOperands(access, access.operands.drop_front(3), operands);
  writer_.code.add(Op::OpImageWrite, operands);
  return 0;
}

Id ImagePrinter::printQuery(const ir::Instruction& access) {
  writer_.require(Capability::ImageQuery);
  Words operands{load(access.operands[0]->resource())};
  operands.append(writer_.idsOf(access.operands.drop_front()));
  Op opcode = operands.size() > 1 ? Op::OpImageQuerySizeLod : Op::OpImageQuerySize;
  if (access.op != ir::Op::TextureSize)
    opcode = access.op == ir::Op::TextureLevels ? Op::OpImageQueryLevels : Op::OpImageQuerySamples;
  return writer_.emit(opcode, writer_.type(access.type), operands);
}

Id ImagePrinter::print(const ir::Instruction& access) {
  switch (access.op) {
  case ir::Op::Sample:
  case ir::Op::Gather:
    return printSample(access);
  case ir::Op::ReadTexel:
  case ir::Op::WriteTexel:
    return printTexelAccess(access);
  default:
    return printQuery(access);
  }
}

} // namespace metal2vulkan::spirv
