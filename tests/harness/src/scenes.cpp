#include "scenes.h"

#include "check.h"

#include <cstring>

namespace metal2vulkan::harness {
namespace {

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a function's name.
#define DEVICE_FUNCTION(name)                                                                      \
  reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(session_.device(), #name))

class SceneBuilder {
public:
  SceneBuilder(Session& session, Memory& memory) : session_(session), memory_(memory) {}

  uint64_t buildPrimitives(const std::vector<Scene::Geometry>& geometries) {
    constexpr uint32_t kTriangleFloats = 9;
    constexpr uint32_t kBoxFloats = 6;
    std::vector<VkAccelerationStructureGeometryKHR> described;
    std::vector<uint32_t> counts;
    for (const Scene::Geometry& geometry : geometries) {
      const uint32_t floats = countOf(geometry.coordinates);
      auto& it = described.emplace_back(VkAccelerationStructureGeometryKHR{
          .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
          .geometryType =
              geometry.boxes ? VK_GEOMETRY_TYPE_AABBS_KHR : VK_GEOMETRY_TYPE_TRIANGLES_KHR,
          .flags = geometry.opaque ? VkGeometryFlagsKHR{VK_GEOMETRY_OPAQUE_BIT_KHR} : 0});
      if (geometry.boxes)
        it.geometry.aabbs = {.sType =
                                 VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                             .data = {upload(geometry.coordinates)},
                             .stride = kBoxFloats * sizeof(float)};
      else
        it.geometry.triangles = {
            .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
            .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
            .vertexData = {upload(geometry.coordinates)},
            .vertexStride = 3 * sizeof(float),
            .maxVertex = (floats / 3) - 1,
            .indexType = VK_INDEX_TYPE_NONE_KHR};
      counts.push_back(floats / (geometry.boxes ? kBoxFloats : kTriangleFloats));
    }
    return build(VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, described, counts);
  }

  uint64_t buildInstances(const std::vector<Scene::Instance>& instances,
                          const std::vector<uint64_t>& structures) {
    std::vector<VkAccelerationStructureInstanceKHR> described;
    for (const Scene::Instance& instance : instances) {
      if (instance.structure >= structures.size())
        badJob("the scene has no structure " + std::to_string(instance.structure));
      auto& it = described.emplace_back(VkAccelerationStructureInstanceKHR{
          .mask = instance.mask,
          .instanceShaderBindingTableRecordOffset = instance.firstRecord,
          .flags = instance.options,
          .accelerationStructureReference = structures[instance.structure]});
      for (size_t index = 0; index < instance.transform.size(); ++index)
        it.transform.matrix[index % 3][index / 3] = instance.transform.at(index);
    }
    VkAccelerationStructureGeometryKHR geometry{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR};
    geometry.geometry.instances = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data = {upload(described)}};
    return build(VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, {geometry}, {countOf(described)});
  }

private:
  /// No device asks for more.
  static constexpr uint64_t kAlignment = 256;

  struct Block {
    uint8_t* bytes;
    uint64_t address;
  };

  Block allocate(size_t size) {
    const DeviceBuffer buffer = memory_.upload(Bytes(size + kAlignment));
    const uint64_t start = memory_.address(buffer);
    const uint64_t padding = (kAlignment - (start % kAlignment)) % kAlignment;
    return {buffer.bytes + padding, start + padding};
  }

  template <typename T> uint64_t upload(const std::vector<T>& items) {
    const Block block = allocate(items.size() * sizeof(T));
    std::memcpy(block.bytes, items.data(), items.size() * sizeof(T));
    return block.address;
  }

  uint64_t build(VkAccelerationStructureTypeKHR type,
                 const std::vector<VkAccelerationStructureGeometryKHR>& geometries,
                 const std::vector<uint32_t>& counts) {
    VkAccelerationStructureBuildGeometryInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR,
        .type = type,
        .geometryCount = countOf(geometries),
        .pGeometries = geometries.data()};
    VkAccelerationStructureBuildSizesInfoKHR sizes{
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    const auto measure = DEVICE_FUNCTION(vkGetAccelerationStructureBuildSizesKHR);
    measure(session_.device(), VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
            counts.data(), &sizes);
    info.dstAccelerationStructure =
        session_.create(DEVICE_FUNCTION(vkCreateAccelerationStructureKHR),
                        DEVICE_FUNCTION(vkDestroyAccelerationStructureKHR),
                        {.sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
                         .buffer = memory_.upload(Bytes(sizes.accelerationStructureSize)).handle,
                         .size = sizes.accelerationStructureSize,
                         .type = type});
    info.scratchData.deviceAddress = allocate(sizes.buildScratchSize).address;

    std::vector<VkAccelerationStructureBuildRangeInfoKHR> ranges;
    for (const uint32_t count : counts)
      ranges.push_back({.primitiveCount = count});
    const VkAccelerationStructureBuildRangeInfoKHR* ofOneBuild = ranges.data();
    const auto record = DEVICE_FUNCTION(vkCmdBuildAccelerationStructuresKHR);
    record(session_.commands(), 1, &info, &ofOneBuild);
    session_.barrier();

    const VkAccelerationStructureDeviceAddressInfoKHR built{
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = info.dstAccelerationStructure};
    const auto addressOf = DEVICE_FUNCTION(vkGetAccelerationStructureDeviceAddressKHR);
    return addressOf(session_.device(), &built);
  }

  Session& session_;
  Memory& memory_;
};

#undef DEVICE_FUNCTION

} // namespace

uint64_t buildScene(Session& session, Memory& memory, const Scene& scene) {
  SceneBuilder builder(session, memory);
  std::vector<uint64_t> structures;
  for (const auto& geometries : scene.structures)
    structures.push_back(builder.buildPrimitives(geometries));
  return builder.buildInstances(scene.instances, structures);
}

} // namespace metal2vulkan::harness
