#include "spirv/images.h"

#include "ir/image_formats.h"
#include "ir/texture_access.h"
#include "spirv/memory.h"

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
  const bool isAttachment = resource.isInputAttachment();
  return writer_.sharedType(
      Op::OpTypeImage,
      {texelType(resource, 1), word(isAttachment ? spv::Dim::SubpassData : dimOf(shape.dimension)),
       word(shape.depth), word(shape.arrayed), word(shape.multisampled),
       resource.storageImage || isAttachment ? 2U : 1U,
       resource.format ? resource.format->spirv : word(spv::ImageFormat::Unknown)});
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
  if (texture.format && texture.format->extended)
    writer_.require(Capability::StorageImageExtendedFormats);
  if (isStorage && !texture.format && texture.read)
    writer_.require(Capability::StorageImageReadWithoutFormat);
  if (isStorage && !texture.format && texture.written)
    writer_.require(Capability::StorageImageWriteWithoutFormat);
}

void ImagePrinter::requireIndexing(const ir::Resource& array, bool nonUniform) {
  using enum Capability;
  std::pair needs{SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing};
  const bool isBuffer = array.shape.dimension == Dimension::Buffer;
  if (isBuffer && array.storageImage)
    needs = {StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing};
  else if (isBuffer)
    needs = {UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing};
  else if (array.storageImage)
    needs = {StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing};
  writer_.require(needs.first);
  if (nonUniform)
    writer_.require(needs.second);
}

void ImagePrinter::decorateAccess(Id variable, const ir::Resource& image) {
  if (!image.read)
    writer_.decorate(variable, Decoration::NonReadable);
  if (!image.written)
    writer_.decorate(variable, Decoration::NonWritable);
  if (image.coherent)
    writer_.decorate(variable, Decoration::Coherent);
  // One texture may be bound at several slots, or be viewed in several ways.
  if (llvm::any_of(module_.resources, [&](const ir::Resource& other) {
        return other.used && other.storageImage && (&other != &image || image.isArray()) &&
               (other.written || image.written);
      }))
    writer_.decorate(variable, Decoration::Aliased);
}

Id ImagePrinter::variableOf(const ir::Resource& resource) {
  Id& variable = variables_[resource.id];
  if (variable != 0)
    return variable;
  Id type = typeOf(resource);
  if (resource.isUnbounded()) {
    writer_.require(Capability::RuntimeDescriptorArray);
    type = writer_.sharedType(Op::OpTypeRuntimeArray, type);
  } else if (resource.isArray()) {
    type = writer_.sharedType(Op::OpTypeArray, {type, writer_.number(resource.count)});
  }
  variable = writer_.globalVariable(type, spv::StorageClass::UniformConstant);
  writer_.name(variable, resource.name);
  writer_.decorate(variable, Decoration::DescriptorSet, resource.set);
  writer_.decorate(variable, Decoration::Binding, resource.binding);
  if (resource.storageImage)
    decorateAccess(variable, resource);
  if (resource.kind == ir::ResourceKind::Texture || resource.storageImage)
    requireShape(resource);
  if (resource.isInputAttachment()) {
    writer_.require(Capability::InputAttachment);
    writer_.decorate(variable, Decoration::InputAttachmentIndex, resource.metalIndex.value_or(0));
  }
  return variable;
}

Id ImagePrinter::marked(const ir::Instruction& access, Id step) {
  if (access.flags.nonUniform) {
    writer_.require(Capability::ShaderNonUniform);
    writer_.decorate(step, Decoration::NonUniform);
  }
  return step;
}

Id ImagePrinter::pointerTo(const ir::Instruction& access, size_t handle) {
  const ir::Resource& resource = access.operands[handle]->resource();
  const Id variable = variableOf(resource);
  ir::Value index = ir::descriptorIndex(access, handle);
  if (!index)
    return variable;
  Id element = writer_.idOf(index);
  if (!index->isConstant() || access.flags.nonUniform)
    requireIndexing(resource, access.flags.nonUniform);
  // Drivers differ in the step on which they look for the mark.
  if (access.flags.nonUniform)
    element = marked(access, writer_.emit(Op::OpCopyObject, writer_.type(ir::kI32), element));
  const Id type = writer_.pointerTo(typeOf(resource), spv::StorageClass::UniformConstant);
  return marked(access, writer_.emit(Op::OpAccessChain, type, {variable, element}));
}

Id ImagePrinter::load(const ir::Instruction& access, size_t handle) {
  const ir::Resource& resource = access.operands[handle]->resource();
  const Id pointer = pointerTo(access, handle);
  const Id descriptor = writer_.emit(Op::OpLoad, typeOf(resource), pointer);
  return resource.isArray() ? marked(access, descriptor) : descriptor;
}

Id ImagePrinter::asTexel(const ir::Resource& texture, ir::Value value) {
  const Id id = writer_.idOf(value);
  return texture.sampleType == ir::SampleType::Sint
             ? writer_.emit(Op::OpBitcast, texelType(texture, value->type.lanes), id)
             : id;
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
  const Id type = writer_.sharedType(Op::OpTypeSampledImage, typeOf(texture));
  const Id sampled =
      marked(access, writer_.emit(Op::OpSampledImage, type, {load(access, 0), load(access, 1)}));
  llvm::ArrayRef<ir::Value> rest = ir::plainOperands(access);
  Words operands{sampled, writer_.idOf(rest.consume_front())};
  if (access.op == ir::Op::SampledLevel) {
    writer_.require(Capability::ImageQuery);
    return writer_.emit(Op::OpImageQueryLod, writer_.type(access.type), operands);
  }
  if (form.reference)
    operands.push_back(writer_.idOf(rest.consume_front()));
  else if (access.op == ir::Op::Gather)
    operands.push_back(writer_.number(form.component));
  appendImageOperands(access, rest, operands);
  return emitTexel(sampleOpcodeOf(access.op, form), access, operands);
}

Id ImagePrinter::printTexelAccess(const ir::Instruction& access) {
  const ir::Resource& texture = access.operands[0]->resource();
  llvm::ArrayRef<ir::Value> rest = ir::plainOperands(access);
  Words operands{load(access, 0), writer_.idOf(rest.consume_front())};
  if (access.op == ir::Op::ReadTexel) {
    appendImageOperands(access, rest, operands);
    const bool isSampled = texture.kind == ir::ResourceKind::Texture && !texture.storageImage;
    return emitTexel(isSampled ? Op::OpImageFetch : Op::OpImageRead, access, operands);
  }
  operands.push_back(asTexel(texture, rest.consume_front()));
  appendImageOperands(access, rest, operands);
  writer_.code.add(Op::OpImageWrite, operands);
  return 0;
}

Id ImagePrinter::printAtomic(const ir::Instruction& access) {
  const ir::Resource& texture = access.operands[0]->resource();
  const ir::Combine how = access.payload<ir::AtomicAccess>().combine;
  llvm::ArrayRef<ir::Value> rest = ir::plainOperands(access);
  const Id type = writer_.pointerTo(texelType(texture, 1), spv::StorageClass::Image);
  const Words place{pointerTo(access, 0), writer_.idOf(rest.consume_front()), writer_.number(0)};
  Words operands{marked(access, writer_.emit(Op::OpImageTexelPointer, type, place)),
                 writer_.number(word(spv::Scope::Device))};
  operands.append(how == ir::Combine::CompareExchange ? 2 : 1,
                  writer_.number(word(spv::MemorySemanticsMask::MaskNone)));
  for (ir::Value value : rest)
    operands.push_back(asTexel(texture, value));
  if (how != ir::Combine::Store)
    return emitTexel(atomicOpcodeOf(how, false), access, operands);
  writer_.code.add(Op::OpAtomicStore, operands);
  return 0;
}

Id ImagePrinter::printQuery(const ir::Instruction& access) {
  writer_.require(Capability::ImageQuery);
  Words operands{load(access, 0)};
  operands.append(writer_.idsOf(ir::plainOperands(access)));
  Op opcode = operands.size() > 1 ? Op::OpImageQuerySizeLod : Op::OpImageQuerySize;
  if (access.op != ir::Op::TextureSize)
    opcode = access.op == ir::Op::TextureLevels ? Op::OpImageQueryLevels : Op::OpImageQuerySamples;
  return writer_.emit(opcode, writer_.type(access.type), operands);
}

Id ImagePrinter::print(const ir::Instruction& access) {
  switch (access.op) {
  case ir::Op::Sample:
  case ir::Op::Gather:
  case ir::Op::SampledLevel:
    return printSample(access);
  case ir::Op::AtomicTexel:
    return printAtomic(access);
  case ir::Op::ReadTexel:
  case ir::Op::WriteTexel:
    return printTexelAccess(access);
  default:
    return printQuery(access);
  }
}

} // namespace metal2vulkan::spirv
