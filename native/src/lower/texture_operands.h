#pragma once

#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

/// The operands of a texture function, whichever version of AIR listed them. Numbers have 32-bit
/// lanes. One that is absent, or that is known to change nothing, is null.
struct TextureOperands {
  const llvm::Value* sampler = nullptr;
  ir::Value coordinate = nullptr;
  ir::Value face = nullptr;
  ir::Value layer = nullptr;
  ir::Value reference = nullptr;
  ir::Value bias = nullptr;
  ir::Value level = nullptr;
  ir::Value gradientX = nullptr;
  ir::Value gradientY = nullptr;
  /// From -8 to 7.
  ir::Value offset = nullptr;
  ir::Value sample = nullptr;
  ir::Value minLevel = nullptr;
  ir::Value component = nullptr;
  /// What a write or an atomic stores, in the shader's own type.
  ir::Value texel = nullptr;
  /// The pointer to what a compare-exchange expects.
  const llvm::Value* expected = nullptr;
};

/// Empty when the operands are in no known form.
std::optional<TextureOperands> readTextureOperands(const IntrinsicCall& call);

} // namespace metal2vulkan::lower
