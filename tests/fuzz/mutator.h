#pragma once

#include "metal2vulkan/library.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/IR/Module.h>

#include <random>
#include <span>

namespace metal2vulkan::fuzz {

enum class Part : uint8_t { Code, Metadata };

/// Changes the LLVM text in the first `size` bytes into other text that the verifier accepts.
/// Gives the new size.
size_t mutateModule(std::span<uint8_t> buffer, size_t size, Part part, unsigned seed);

/// A module's first line may be a comment with its options, as `; {"target": "wgsl"}`.
Options optionsOf(std::string_view text);

/// The modules that it may call follow it, each after the line `; library`.
Result<Library> openWithLibraries(std::string_view text);

class Random {
public:
  explicit Random(unsigned seed) : engine_(seed) {}

  size_t below(size_t limit) { return engine_() % limit; }
  bool oneIn(size_t count) { return below(count) == 0; }
  template <typename Items> auto among(const Items& items) {
    return items[below(std::size(items))];
  }

private:
  std::mt19937 engine_;
};

/// Types as LLVM spells them, most of them ones that Metal has.
std::string randomType(Random& random);

// These may leave the module invalid.
void mutateText(std::string& text, Part part, Random& random);
void mutateInstructions(llvm::Module& module, Random& random);

} // namespace metal2vulkan::fuzz
