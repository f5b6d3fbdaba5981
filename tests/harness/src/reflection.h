#pragma once

#include "harness/job.h"

#include <set>

namespace metal2vulkan::harness {

/// The parts of the translator's reflection that a Vulkan host needs, under the same names.
struct Reflection {
  struct Shape {
    std::string dimension;
    bool arrayed = false;
    bool multisampled = false;
    bool depth = false;
  };

  struct Array {
    uint32_t stride = 0;
    std::optional<uint32_t> length;
  };

  struct Member {
    uint32_t bufferIndex = 0;
    uint32_t offset = 0;
    std::vector<Array> arrays;
  };

  struct Binding {
    std::string name;
    std::string kind;
    std::string descriptorType;
    std::optional<uint32_t> metalIndex;
    uint32_t set = 0;
    uint32_t binding = 0;
    uint32_t count = 1;
    uint32_t minSize = 0;
    uint32_t alignment = 1;
    Shape shape;
    std::string sampleType;
    std::set<uint32_t> samplers;
    uint32_t firstLevel = 0;
    uint32_t levelCount = 1;
    std::optional<std::string> format;
    std::optional<Sampler> state;
    std::optional<bool> compares;
    std::optional<Member> member;
    std::optional<std::string> role;
  };

  struct Variable {
    std::string name;
    std::optional<uint32_t> location;
    std::optional<std::string> builtin;
    std::optional<uint32_t> countId;
  };

  struct Constant {
    std::string name;
    std::string type;
    std::vector<uint32_t> ids;
    uint32_t definedId = 0;
  };

  struct HiddenValue {
    std::string role;
    std::optional<uint32_t> metalIndex;
    uint32_t offset = 0;
    uint32_t size = 0;
  };

  struct ThreadgroupArgument {
    std::string name;
    uint32_t metalIndex = 0;
    std::optional<uint32_t> lengthId;
  };

  struct Threadgroup {
    std::optional<Size3> size;
    std::optional<Size3> sizeIds;
    std::optional<uint32_t> maxThreads;
    uint32_t memory = 0;
    std::vector<ThreadgroupArgument> arguments;
  };

  struct Requirements {
    std::set<std::string> features;
    std::set<std::string> extensions;
    std::set<std::string> properties;
    std::map<std::string, uint64_t> limits;
    std::optional<uint32_t> subgroupSize;
  };

  std::string stage;
  std::string entryPoint;
  std::vector<Binding> bindings;
  std::vector<Variable> inputs;
  std::vector<Variable> outputs;
  std::vector<Constant> constants;
  std::vector<HiddenValue> pushConstants;
  Threadgroup threadgroup;
  /// Of a patch, for a post-tessellation function.
  std::optional<uint32_t> controlPoints;
  std::optional<std::array<uint32_t, 2>> tileSize;
  std::optional<std::array<uint32_t, 2>> tileSizeIds;
  std::optional<uint32_t> payloadLength;
  /// The attachments that hold an explicit imageblock.
  std::set<uint32_t> planes;
  Requirements requirements;
};

/// Reads the function's reflection, which must be of `stage`.
Reflection readReflection(const Function& function, const std::string& stage);

} // namespace metal2vulkan::harness
