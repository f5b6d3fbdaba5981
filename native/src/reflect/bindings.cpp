#include "reflect/bindings.h"

#include "ir/image_formats.h"
#include "reflect/requirements.h"
#include "support/json.h"

namespace metal2vulkan::reflect {
namespace {

using llvm::json::OStream;

void writeBuffer(OStream& json, const ir::Resource& buffer) {
  json.attribute("addressSpace", buffer.constantSpace ? "constant" : "device");
  json.attributeObject("layout", [&] { writeLayout(json, buffer.layout); });
  json.attribute("minSize", buffer.uniformBuffer ? llvm::alignTo(buffer.size, 16)
                                                 : std::max(buffer.size, buffer.layout.size));
  json.attribute("alignment", buffer.alignment);
  if (!buffer.role.empty())
    json.attribute("role", llvm::StringRef(buffer.role));
}

void writeMember(OStream& json, const ir::BufferMember& member) {
  json.attribute("bufferIndex", member.bufferIndex);
  json.attribute("offset", member.place.offset);
  writeObjects(json, "arrays", member.place.arrays, [&](const air::MemberPlace::Array& array) {
    json.attribute("stride", array.stride);
    json.attribute("length", array.length != 0 ? std::optional(array.length) : std::nullopt);
  });
}

const char* sampleTypeOf(const ir::Resource& image) {
  return nameOf(image.sampleType, {"float", "sint", "uint"});
}

void writeTexture(OStream& json, const ir::Resource& texture) {
  json.attributeObject("shape", [&] {
    json.attribute("dimension",
                   nameOf(texture.shape.dimension, {"1d", "2d", "3d", "cube", "buffer"}));
    json.attribute("arrayed", texture.shape.arrayed);
    json.attribute("multisampled", texture.shape.multisampled);
    json.attribute("depth", texture.shape.depth);
  });
  json.attribute("sampleType", sampleTypeOf(texture));
  if (texture.format)
    json.attribute("format", llvm::StringRef(texture.format->name));
  if (texture.storageImage)
    json.attributeObject("levels", [&] {
      json.attribute("first", texture.firstLevel);
      json.attribute("count", texture.levelCount);
    });
  json.attributeArray("samplers", [&] {
    for (const ir::Resource* sampler : texture.samplers)
      json.value(sampler->binding);
  });
}

void writeSamplerState(OStream& json, const air::SamplerState& state) {
  json.attributeArray("addressMode", [&] {
    for (const auto mode : state.address)
      json.value(nameOf(mode, {"clamp_to_border", "clamp_to_edge", "repeat", "mirrored_repeat"}));
  });
  json.attribute("magFilter", nameOf(state.magnification, {"nearest", "linear", "bicubic"}));
  json.attribute("minFilter", nameOf(state.minification, {"nearest", "linear", "bicubic"}));
  json.attribute("mipFilter", nameOf(state.mip, {"none", "nearest", "linear"}));
  json.attribute("coordinates", state.pixelCoordinates ? "pixel" : "normalized");
  json.attribute("compare", nameOf(state.compare,
                                   {"never", "less", "less_or_equal", "greater", "greater_or_equal",
                                    "equal", "not_equal", "always", "never"}));
  json.attribute("maxAnisotropy", state.maxAnisotropy);
  json.attribute("minLod", state.minLevel);
  json.attribute("maxLod", state.maxLevel);
  json.attribute("lodBias", state.levelBias);
  json.attribute("borderColor",
                 nameOf(state.border, {"transparent_black", "opaque_black", "opaque_white"}));
  json.attribute("reduction", nameOf(state.reduction, {"weighted_average", "min", "max"}));
}

const char* accessOf(const ir::Resource& resource) {
  if (!resource.written)
    return "read";
  return resource.read ? "read_write" : "write";
}

} // namespace

void writeLayout(OStream& json, const air::TypeLayout& layout) {
  json.attribute("type", jsonText(layout.typeName));
  json.attribute("size", layout.size);
  if (layout.members.empty())
    return;
  writeObjects(json, "members", layout.members, [&](const air::TypeLayout& member) {
    json.attribute("name", jsonText(member.name));
    json.attribute("offset", member.offset);
    if (member.arrayLength != 0)
      json.attribute("arrayLength", member.arrayLength);
    writeLayout(json, member);
  });
}

void writeBinding(OStream& json, const ir::Resource& resource) {
  json.attribute("name", jsonText(resource.name));
  json.attribute("metalIndex", resource.metalIndex);
  json.attribute("set", resource.set);
  json.attribute("binding", resource.binding);
  json.attribute("descriptorType", llvm::StringRef(descriptorTypeOf(resource)));
  json.attribute("count", resource.count);
  if (resource.member)
    json.attributeObject("member", [&] { writeMember(json, *resource.member); });
  json.attribute("access", accessOf(resource));
  if (resource.kind == ir::ResourceKind::Buffer) {
    json.attribute("kind", "buffer");
    writeBuffer(json, resource);
  } else if (resource.kind == ir::ResourceKind::Texture) {
    json.attribute("kind", "texture");
    writeTexture(json, resource);
  } else if (resource.kind == ir::ResourceKind::Attachment) {
    json.attribute("kind", "color");
    json.attribute("sampleType", sampleTypeOf(resource));
    json.attribute("multisampled", resource.shape.multisampled);
  } else {
    json.attribute("kind", "sampler");
    json.attribute("compares", resource.compares);
    if (resource.samplerState)
      json.attributeObject("state", [&] { writeSamplerState(json, *resource.samplerState); });
    else
      json.attribute("state", nullptr);
  }
}

} // namespace metal2vulkan::reflect
