#include "reflection.h"

#include "check.h"
#include "json.h"

namespace metal2vulkan::harness {
namespace {

template <typename Read> auto readEach(const Json& array, Read read) {
  std::vector<decltype(read(array))> items;
  for (const Json& item : array)
    items.push_back(read(item));
  return items;
}

Reflection::Array readArray(const Json& json) {
  Reflection::Array array;
  json.at("stride").get_to(array.stride);
  readOptional(json, "length", array.length);
  return array;
}

Reflection::Member readMember(const Json& json) {
  Reflection::Member member;
  json.at("bufferIndex").get_to(member.bufferIndex);
  json.at("offset").get_to(member.offset);
  member.arrays = readEach(json.at("arrays"), readArray);
  return member;
}

Reflection::Binding readBinding(const Json& json) {
  Reflection::Binding binding;
  json.at("name").get_to(binding.name);
  json.at("kind").get_to(binding.kind);
  json.at("descriptorType").get_to(binding.descriptorType);
  json.at("set").get_to(binding.set);
  json.at("binding").get_to(binding.binding);
  json.at("count").get_to(binding.count);
  readOptional(json, "metalIndex", binding.metalIndex);
  readOptional(json, "compares", binding.compares);
  readOptional(json, "role", binding.role);
  if (json.contains("member"))
    binding.member = readMember(json.at("member"));
  if (binding.kind == "buffer") {
    json.at("minSize").get_to(binding.minSize);
    json.at("alignment").get_to(binding.alignment);
  } else if (binding.kind == "texture") {
    const Json& shape = json.at("shape");
    shape.at("dimension").get_to(binding.shape.dimension);
    shape.at("arrayed").get_to(binding.shape.arrayed);
    shape.at("multisampled").get_to(binding.shape.multisampled);
    shape.at("depth").get_to(binding.shape.depth);
    json.at("sampleType").get_to(binding.sampleType);
    readOptional(json, "samplers", binding.samplers);
    readOptional(json, "format", binding.format);
    if (json.contains("levels")) {
      json.at("levels").at("first").get_to(binding.firstLevel);
      json.at("levels").at("count").get_to(binding.levelCount);
    }
  } else if (binding.kind == "sampler" && !json.at("state").is_null()) {
    binding.state = readSampler(json.at("state"));
  }
  return binding;
}

Reflection::Variable readVariable(const Json& json) {
  Reflection::Variable variable;
  json.at("name").get_to(variable.name);
  readOptional(json, "location", variable.location);
  readOptional(json, "builtin", variable.builtin);
  readOptional(json, "countId", variable.countId);
  return variable;
}

Reflection::Constant readConstant(const Json& json) {
  Reflection::Constant constant;
  json.at("name").get_to(constant.name);
  json.at("type").get_to(constant.type);
  json.at("ids").get_to(constant.ids);
  json.at("definedId").get_to(constant.definedId);
  return constant;
}

Reflection::HiddenValue readHiddenValue(const Json& json) {
  Reflection::HiddenValue value;
  json.at("role").get_to(value.role);
  json.at("offset").get_to(value.offset);
  json.at("size").get_to(value.size);
  readOptional(json, "metalIndex", value.metalIndex);
  return value;
}

Reflection::ThreadgroupArgument readThreadgroupArgument(const Json& json) {
  Reflection::ThreadgroupArgument argument;
  json.at("name").get_to(argument.name);
  json.at("metalIndex").get_to(argument.metalIndex);
  readOptional(json, "lengthId", argument.lengthId);
  return argument;
}

Reflection::Threadgroup readThreadgroup(const Json& json) {
  Reflection::Threadgroup threadgroup;
  readOptional(json, "size", threadgroup.size);
  readOptional(json, "sizeIds", threadgroup.sizeIds);
  readOptional(json, "maxThreads", threadgroup.maxThreads);
  json.at("memory").get_to(threadgroup.memory);
  threadgroup.arguments = readEach(json.at("arguments"), readThreadgroupArgument);
  return threadgroup;
}

Reflection::Requirements readRequirements(const Json& json) {
  Reflection::Requirements requirements;
  json.at("features").get_to(requirements.features);
  json.at("extensions").get_to(requirements.extensions);
  json.at("properties").get_to(requirements.properties);
  json.at("limits").get_to(requirements.limits);
  readOptional(json, "subgroupSize", requirements.subgroupSize);
  return requirements;
}

Reflection read(const Json& json) {
  if (json.at("schemaVersion") != 1)
    badJob("the reflection's schema version is not 1");
  Reflection reflection;
  json.at("stage").get_to(reflection.stage);
  json.at("entryPoint").get_to(reflection.entryPoint);
  reflection.bindings = readEach(json.at("bindings"), readBinding);
  reflection.inputs = readEach(json.at("inputs"), readVariable);
  reflection.outputs = readEach(json.at("outputs"), readVariable);
  reflection.constants = readEach(json.at("constants"), readConstant);
  reflection.pushConstants = readEach(json.at("pushConstants"), readHiddenValue);
  if (reflection.stage != "vertex" && reflection.stage != "fragment")
    reflection.threadgroup = readThreadgroup(json.at("threadgroup"));
  const auto part = [&](const char* key) { return json.value(key, Json::object()); };
  readOptional(part("tessellation"), "controlPoints", reflection.controlPoints);
  readOptional(part("tile"), "size", reflection.tileSize);
  readOptional(part("tile"), "sizeIds", reflection.tileSizeIds);
  readOptional(part("payload"), "length", reflection.payloadLength);
  readOptional(part("imageblock"), "attachments", reflection.planes);
  reflection.requirements = readRequirements(json.at("requires"));
  return reflection;
}

} // namespace

Sampler readSampler(const Json& json) {
  Sampler sampler;
  readOptional(json, "addressMode", sampler.addressMode);
  readOptional(json, "magFilter", sampler.magFilter);
  readOptional(json, "minFilter", sampler.minFilter);
  readOptional(json, "mipFilter", sampler.mipFilter);
  readOptional(json, "compare", sampler.compare);
  readOptional(json, "borderColor", sampler.borderColor);
  readOptional(json, "reduction", sampler.reduction);
  readOptional(json, "maxAnisotropy", sampler.maxAnisotropy);
  readOptional(json, "minLod", sampler.minLod);
  readOptional(json, "maxLod", sampler.maxLod);
  readOptional(json, "lodBias", sampler.lodBias);
  return sampler;
}

Reflection readReflection(const Function& function, const std::string& stage) {
  try {
    Reflection reflection = read(Json::parse(function.reflection));
    if (reflection.stage != stage)
      badJob("expected a " + stage + " function, not a " + reflection.stage + " function");
    return reflection;
  } catch (const Json::exception& error) {
    badJob(std::string("malformed reflection: ") + error.what());
  }
}

} // namespace metal2vulkan::harness
