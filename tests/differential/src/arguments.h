#pragma once

#include "harness/job.h"
#include "metal2vulkan/options.h"
#include "reference/kernel.h"

namespace metal2vulkan::differential {

std::vector<harness::Lane> lanesOf(const reference::FunctionConstant& constant,
                                   const std::vector<uint64_t>& bits);

/// As the translator's options take it.
std::string textOf(const reference::FunctionConstant& constant,
                   const std::vector<harness::Lane>& lanes);

/// The 32-bit format for a texel or a colour whose lanes have this type, such as `ushort4`.
std::string formatFor(const std::string& type);

/// The constants, buffers, textures and samplers of a dispatch as the harness takes them.
class Arguments {
public:
  Arguments(reference::Kernel& kernel, const reference::Dispatch& given, const Options& options);

  /// The reference's buffers after a run. Throws if the device wrote in front of one.
  [[nodiscard]] std::vector<reference::Bytes> results() const;

  /// Each of the dispatch's inputs or outputs that is switched on.
  struct Variable {
    const reference::Parameter& parameter;
    uint32_t slot;
    /// Of the reference.
    uint32_t buffer;
  };

  std::vector<Variable> inputs;
  std::vector<Variable> outputs;
  /// Without its code.
  harness::Function function;
  harness::Resources resources;
  std::map<uint32_t, uint32_t> threadgroupMemory;

private:
  void placeBuffers(const reference::Signature& signature, const Options& options);
  void bind(const reference::Parameter& parameter, uint32_t slot, uint64_t argument);
  size_t addTexture(uint32_t buffer);
  /// The textures and samplers of an argument buffer.
  void bindHandles(uint32_t slot, uint32_t buffer);

  const reference::Dispatch& given_;
  std::vector<std::optional<uint32_t>> slots_;
  /// Where each of the reference's buffers starts in the device's.
  std::vector<uint32_t> offsets_;
  /// The reference's buffer for each texture.
  std::vector<uint32_t> textureBuffers_;
};

} // namespace metal2vulkan::differential
