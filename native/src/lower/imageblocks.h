#pragma once

// An explicit imageblock lives in colour attachments of four words, its planes. So the depth test,
// discarding, coverage and the order of primitives act on it as they do in Metal.

#include "lower/memory.h"

namespace metal2vulkan::lower {

/// Gives the module its `imageblock`, if the function has one.
void declareImageblock(Context& context);

/// The leaves of a fragment function's `[[imageblock_data]]` argument.
ir::Values readImageblockData(Context& context, const air::Argument& argument, llvm::Type* type);

/// Writes a fragment function's `[[imageblock_data]]` result.
class ImageblockWriter {
public:
  ImageblockWriter(Context& context, const air::Argument& result, llvm::Type* type);

  /// Takes the result's leaves from the front.
  void write(Context& context, Leaves leaves) const;

private:
  llvm::SmallVector<Field, 4> fields_;
  /// For each word, the bits of the members that the result leaves alone.
  std::vector<uint32_t> kept_;
  /// For each plane; null where it is not written.
  std::vector<ir::Port*> ports_;
};

} // namespace metal2vulkan::lower
