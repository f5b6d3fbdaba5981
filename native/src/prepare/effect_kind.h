#pragma once

#include "air/metadata.h"
#include "metal2vulkan/options.h"

namespace metal2vulkan::prepare {

/// In a Core Image kernel, the members of the argument `src` are `src.coerce0` and so on.
constexpr llvm::StringLiteral kMemberMark = ".coerce";

/// The ways in which SwiftUI and Core Image call a function.
struct EffectKind {
  enum class Use : uint8_t { Fill, Color, Layer, Distortion, CoreImage, CoreImageWarp };
  Use use = Use::Fill;
  /// Whether the last parameter is Core Image's `destination`.
  bool hasDestination = false;

  bool isCoreImage() const { return use == Use::CoreImage || use == Use::CoreImageWarp; }
  /// Whether it gives the place from which to take a colour.
  bool movesPixels() const { return use == Use::Distortion || use == Use::CoreImageWarp; }
};

/// Reads it off the signature of a visible or extern function. Empty if that is no effect.
std::optional<EffectKind> effectKindOf(const air::EntryPoint& entry, const EffectOptions& options);

/// Whether it is a Core Image kernel that writes four pixels to a `group::destination`.
bool isGroupKernel(const air::EntryPoint& entry);

} // namespace metal2vulkan::prepare
