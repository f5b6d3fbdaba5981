#include "job_json.h"

#include "check.h"

#include <cstring>

namespace metal2vulkan::harness {
namespace {

template <typename Key, typename T, typename Read>
void readMap(const Json& object, const char* key, std::map<Key, T>& map, Read read) {
  if (!object.contains(key))
    return;
  for (const auto& item : object.at(key).items()) {
    if constexpr (std::is_integral_v<Key>)
      map.emplace(static_cast<Key>(std::stoull(item.key())), read(item.value()));
    else
      map.emplace(item.key(), read(item.value()));
  }
}

uint32_t readNumber(const Json& json) { return json.get<uint32_t>(); }

const Bytes& readBlob(const Json& json, const std::vector<Bytes>& blobs) {
  return blobs.at(json.get<size_t>());
}

BufferView readView(const Json& json) {
  BufferView view;
  json.at("buffer").get_to(view.buffer);
  readOptional(json, "offset", view.offset);
  return view;
}

Texture readTexture(const Json& json, const std::vector<Bytes>& blobs) {
  Texture texture;
  json.at("format").get_to(texture.format);
  json.at("size").get_to(texture.size);
  texture.dimension = choose<Dimension>("dimension", json.value("dimension", "2d"),
                                        {{"1d", Dimension::D1},
                                         {"2d", Dimension::D2},
                                         {"3d", Dimension::D3},
                                         {"cube", Dimension::Cube},
                                         {"buffer", Dimension::Buffer}});
  readOptional(json, "layers", texture.layers);
  readOptional(json, "levels", texture.levels);
  readOptional(json, "samples", texture.samples);
  if (json.contains("data"))
    texture.data = readBlob(json.at("data"), blobs);
  return texture;
}

Scene readScene(const Json& json) {
  Scene scene{.at = readView(json.at("at"))};
  for (const Json& structure : json.at("structures")) {
    auto& geometries = scene.structures.emplace_back();
    for (const Json& item : structure) {
      Scene::Geometry& geometry = geometries.emplace_back();
      geometry.boxes = item.contains("boxes");
      item.at(geometry.boxes ? "boxes" : "triangles").get_to(geometry.coordinates);
      readOptional(item, "opaque", geometry.opaque);
    }
  }
  for (const Json& item : json.at("instances")) {
    Scene::Instance& instance = scene.instances.emplace_back();
    item.at("structure").get_to(instance.structure);
    readOptional(item, "transform", instance.transform);
    readOptional(item, "options", instance.options);
    readOptional(item, "mask", instance.mask);
    readOptional(item, "firstRecord", instance.firstRecord);
  }
  return scene;
}

std::vector<Lane> readLanes(const Json& json) {
  std::vector<Lane> lanes;
  for (const Json& lane : json) {
    if (lane.is_string())
      lanes.emplace_back(static_cast<int64_t>(std::stoull(lane.get<std::string>())));
    else if (lane.is_boolean())
      lanes.emplace_back(static_cast<int64_t>(lane.get<bool>()));
    else
      lanes.emplace_back(lane.get<double>());
  }
  return lanes;
}

ArgumentBuffer readArgumentBuffer(const Json& json) {
  ArgumentBuffer buffer;
  readMap(json, "textures", buffer.textures, readNumber);
  readMap(json, "samplers", buffer.samplers, readSampler);
  return buffer;
}

Function readFunction(const Json& json, const std::vector<Bytes>& blobs) {
  Function function;
  const Bytes& code = readBlob(json.at("code"), blobs);
  if (code.empty() || code.size() % sizeof(uint32_t) != 0)
    badJob("the code is not a sequence of words");
  function.code.resize(code.size() / sizeof(uint32_t));
  std::memcpy(function.code.data(), code.data(), code.size());
  function.reflection = json.at("reflection").dump();
  readMap(json, "constants", function.constants, readLanes);
  readMap(json, "buffers", function.buffers, readView);
  readMap(json, "textures", function.textures, readNumber);
  readMap(json, "samplers", function.samplers, readSampler);
  readMap(json, "argumentBuffers", function.argumentBuffers, readArgumentBuffer);
  readMap(json, "buffersByRole", function.buffersByRole, readView);
  readOptional(json, "tileSize", function.tileSize);
  return function;
}

VertexAttribute readAttribute(const Json& json) {
  VertexAttribute attribute;
  json.at("format").get_to(attribute.format);
  readOptional(json, "offset", attribute.offset);
  readOptional(json, "bufferIndex", attribute.bufferIndex);
  return attribute;
}

VertexLayout readLayout(const Json& json) {
  VertexLayout layout;
  json.at("stride").get_to(layout.stride);
  readOptional(json, "perInstance", layout.perInstance);
  return layout;
}

Attachment readAttachment(const Json& json) {
  Attachment attachment;
  json.at("texture").get_to(attachment.texture);
  readOptional(json, "clear", attachment.clear);
  return attachment;
}

Indices readIndices(const Json& json) {
  Indices indices;
  indices.view = readView(json.at("view"));
  readOptional(json, "bytesPerIndex", indices.bytesPerIndex);
  readOptional(json, "baseVertex", indices.baseVertex);
  return indices;
}

Threadgroups readThreadgroups(const Json& json) {
  Threadgroups threadgroups;
  readOptional(json, "threadgroupSize", threadgroups.size);
  readMap(json, "threadgroupMemory", threadgroups.memory, readNumber);
  return threadgroups;
}

Meshes readMeshes(const Json& json, const std::vector<Bytes>& blobs) {
  Meshes meshes{.meshThreadgroups = readThreadgroups(json.at("vertex"))};
  if (json.contains("object")) {
    meshes.object = readFunction(json.at("object"), blobs);
    meshes.objectThreadgroups = readThreadgroups(json.at("object"));
  }
  readOptional(json, "threadgroups", meshes.threadgroups);
  readOptional(json, "threads", meshes.threads);
  return meshes;
}

} // namespace

Resources readResources(const Json& json, const std::vector<Bytes>& blobs) {
  Resources resources;
  for (const Json& item : json.at("buffers")) {
    Buffer& buffer = resources.buffers.emplace_back();
    buffer.data = readBlob(item.at("data"), blobs);
    readMap(item, "pointers", buffer.pointers, readView);
  }
  for (const Json& item : json.at("textures"))
    resources.textures.push_back(readTexture(item, blobs));
  resources.milliseconds.resize(json.value("timedRuns", 0U));
  for (const Json& item : json.value("scenes", Json::array()))
    resources.scenes.push_back(readScene(item));
  return resources;
}

Dispatch readDispatch(const Json& json, const std::vector<Bytes>& blobs) {
  Dispatch dispatch;
  dispatch.kernel = readFunction(json.at("kernel"), blobs);
  readOptional(json, "threadgroupSize", dispatch.threadgroupSize);
  readMap(json, "threadgroupMemory", dispatch.threadgroupMemory, readNumber);
  readOptional(json, "threadgroups", dispatch.threadgroups);
  readOptional(json, "threads", dispatch.threads);
  readOptional(json, "maxThreadgroupsAtOnce", dispatch.maxThreadgroupsAtOnce);
  readOptional(json, "stageInOrigin", dispatch.stageInOrigin);
  readMap(json, "colors", dispatch.colors, readAttachment);
  return dispatch;
}

Draw readDraw(const Json& json, const std::vector<Bytes>& blobs) {
  Draw draw;
  draw.vertex = readFunction(json.at("vertex"), blobs);
  if (json.contains("fragment"))
    draw.fragment = readFunction(json.at("fragment"), blobs);
  if (json.at("vertex").at("reflection").value("stage", "") == "mesh")
    draw.meshes = readMeshes(json, blobs);
  readOptional(json, "factorInstanceStride", draw.patches.factorInstanceStride);
  readOptional(json, "factorScale", draw.patches.factorScale);
  readMap(json, "attributes", draw.attributes, readAttribute);
  readMap(json, "layouts", draw.layouts, readLayout);
  readMap(json, "colors", draw.colors, readAttachment);
  if (json.contains("depth"))
    draw.depth = readAttachment(json.at("depth"));
  if (json.contains("indices"))
    draw.indices = readIndices(json.at("indices"));
  if (json.contains("indirect"))
    draw.indirect = readView(json.at("indirect"));
  readOptional(json, "depthCompare", draw.depthCompare);
  readOptional(json, "depthWrite", draw.depthWrite);
  readOptional(json, "primitive", draw.primitive);
  readOptional(json, "cull", draw.cull);
  readOptional(json, "frontFacing", draw.frontFacing);
  readOptional(json, "start", draw.start);
  readOptional(json, "count", draw.count);
  readOptional(json, "baseInstance", draw.baseInstance);
  readOptional(json, "instances", draw.instances);
  readOptional(json, "blend", draw.blend);
  readOptional(json, "viewports", draw.viewports);
  readOptional(json, "amplification", draw.amplification);
  return draw;
}

} // namespace metal2vulkan::harness
