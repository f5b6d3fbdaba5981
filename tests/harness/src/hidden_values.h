#pragma once

#include "device_memory.h"
#include "stage.h"

namespace metal2vulkan::harness {

/// Where one Vulkan dispatch or draw lies in Metal's.
struct Launch {
  Size3 threads{};
  Size3 threadgroups{};
  Size3 firstThreadgroup{};
  Size3 stageInOrigin{};
  uint32_t amplificationId = 0;
  uint32_t amplificationCount = 1;
  uint32_t samples = 1;
  uint32_t patchStart = 0;
  Patches patches;
};

bool hasHiddenValue(const Reflection& reflection, const std::string& role,
                    std::optional<uint32_t> metalIndex = std::nullopt);

/// The part of `offset` that the module takes as a hidden value instead of from the descriptor.
uint64_t bufferRemainder(const Reflection& reflection, std::optional<uint32_t> metalIndex,
                         uint64_t offset);

std::vector<uint32_t> hiddenWords(const Reflection::HiddenValue& value, const Stage& stage,
                                  const Memory& memory, const Launch& launch);

} // namespace metal2vulkan::harness
