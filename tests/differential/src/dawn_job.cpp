#include "dawn_job.h"

#include "reference/scene.h"
#include "stage_modules.h"

namespace metal2vulkan::differential {
namespace {

using Json = nlohmann::json;

Json constantsOf(const reference::Signature& signature, const reference::Dispatch& given) {
  Json constants = Json::object();
  for (const reference::FunctionConstant& constant : signature.constants) {
    const auto found = given.constants.find(constant.index);
    if (found != given.constants.end())
      constants[std::to_string(constant.index)] =
          textOf(constant, lanesOf(constant, found->second));
  }
  return constants;
}

Json variablesOf(const std::vector<Arguments::Variable>& variables) {
  Json list = Json::array();
  for (const auto& [parameter, slot, buffer] : variables)
    list.push_back({{"attribute", parameter.attribute},
                    {"key", parameter.key},
                    {"slot", slot},
                    {"buffer", buffer},
                    {"lane", laneOf(parameter.element.typeName)},
                    {"lanes", parameter.type.lanes}});
  return list;
}

/// In clip space, where y points up.
Json cornersOf(const reference::Size3& picture) {
  const reference::Scene scene(picture);
  Json corners = Json::array();
  for (uint32_t vertex = 0; vertex < 3 * scene.triangles(); ++vertex) {
    const auto [x, y, z, w] = scene.corner(vertex);
    corners.push_back({((2 * x / picture[0]) - 1) * w, (1 - (2 * y / picture[1])) * w, z * w, w});
  }
  return corners;
}

Json slotsOf(const harness::Function& function) {
  Json slots{
      {"buffers", Json::array()}, {"textures", function.textures}, {"samplers", Json::array()}};
  for (const auto& [slot, view] : function.buffers)
    slots["buffers"].push_back({{"slot", slot}, {"buffer", view.buffer}, {"offset", view.offset}});
  const auto addSampler = [&](const Json& slot, const harness::Sampler& it) {
    slots["samplers"].push_back({{"slot", slot},
                                 {"addressMode", it.addressMode},
                                 {"magFilter", it.magFilter},
                                 {"minFilter", it.minFilter},
                                 {"mipFilter", it.mipFilter},
                                 {"compare", it.compare},
                                 {"borderColor", it.borderColor}});
  };
  for (const auto& [slot, sampler] : function.samplers)
    addSampler(slot, sampler);
  for (const auto& [slot, members] : function.argumentBuffers) {
    for (const auto& [offset, texture] : members.textures)
      slots["textures"].push_back({{{"bufferIndex", slot}, {"offset", offset}}, texture});
    for (const auto& [offset, sampler] : members.samplers)
      addSampler({{"bufferIndex", slot}, {"offset", offset}}, sampler);
  }
  return slots;
}

} // namespace

Message dawnJobOf(const Entry& entry, const reference::Kernel& kernel,
                  const reference::Dispatch& given, const Arguments& arguments) {
  constexpr const char* kStages[] = {"vertex", "fragment", "kernel"};
  constexpr const char* kDimensions[] = {"1d", "2d", "3d", "cube", "buffer"};
  Message job{{{"name", entry.source.name},
               {"stage", kStages[static_cast<int>(entry.source.stage)]},
               {"constants", constantsOf(kernel.signature(), given)},
               {"slots", slotsOf(arguments.function)},
               {"grid", given.grid},
               {"threadgroupSize", given.threadgroupSize},
               {"threadgroupMemory", arguments.threadgroupMemory},
               {"inputs", variablesOf(arguments.inputs)},
               {"outputs", variablesOf(arguments.outputs)},
               {"textures", Json::array()}},
              {}};
  if (entry.source.stage == reference::Stage::Fragment)
    job.json["corners"] = cornersOf(given.grid);
  for (const harness::Buffer& buffer : arguments.resources.buffers)
    job.blobs.push_back(buffer.data);
  for (const harness::Texture& texture : arguments.resources.textures) {
    job.json["textures"].push_back({{"format", texture.format},
                                    {"dimension", kDimensions[static_cast<int>(texture.dimension)]},
                                    {"size", texture.size},
                                    {"layers", texture.layers},
                                    {"levels", texture.levels},
                                    {"samples", texture.samples}});
    job.blobs.push_back(texture.data);
  }
  return job;
}

} // namespace metal2vulkan::differential
