#pragma once

#include "lower/descriptors.h"
#include "lower/intrinsics.h"

namespace metal2vulkan::lower {

/// Whether code for one of several textures or samplers may stand under a branch. Implicit
/// derivatives may not, so there each candidate is sampled and one result is picked.
enum class Choice : uint8_t { Branch, Select };

/// What a call does with its texture.
struct TextureUse {
  enum class Access : uint8_t { Any, Sample, Write };
  Access access = Access::Any;
  /// The texels that it reads or writes; void for a question.
  ir::Type texel;
  Choice choice = Choice::Branch;
};

/// Takes a root and the offset into it. Gives null after refusing, and where there is no result.
using RootBody = llvm::function_ref<ir::Value(RootId, ir::Value)>;

/// Gives what `body` makes of the texture that is the call's first operand, or zero if that is
/// null.
ir::Value withTexture(const IntrinsicCall& call, TextureUse use, ir::Type result, RootBody body);
ir::Value withSampler(Context& context, const llvm::Value* sampler, Choice choice, ir::Type result,
                      RootBody body);

/// Emits an instruction on descriptors, with its operands in the order that ops.def gives.
ir::Value emitOn(Context& context, llvm::ArrayRef<Handle> handles, Op op, ir::Type type,
                 llvm::ArrayRef<ir::Value> operands, uint64_t literal = 0);

/// The size of a level, with the number of layers as a last lane. A null level is the first.
Expr sizeOf(Context& context, Handle texture, ir::Value level = nullptr);

/// The coordinate with the layer, if there is one, as a last lane.
ir::Value withLayer(ir::Builder& builder, ir::Value coordinate, ir::Value layer);

} // namespace metal2vulkan::lower
