#pragma once

#include "lower/pointers.h"

namespace metal2vulkan::lower {

/// Whether code for one of several textures or samplers may stand under a branch. Implicit
/// derivatives may not, so there each candidate is sampled and one result is picked.
enum class Choice : uint8_t { Branch, Select };

/// Gives what `body` makes of the root that a texture or sampler leads to. It is zero for a null
/// handle and where `body` refuses by giving null.
ir::Value chooseRoot(Context& context, const Pointer& handle, ir::Type result, Choice choice,
                     llvm::function_ref<ir::Value(RootId)> body);

ir::Value handleOf(Context& context, ir::Resource& resource);

/// The size of a level, with the number of layers as a last lane. A null level is the first.
Expr sizeOf(Context& context, ir::Value texture, ir::Value level = nullptr);

/// The type of the texels that Vulkan reads from a texture and writes to it.
ir::Type texelTypeOf(const ir::Resource& texture);

/// Refuses unless the texture's texels are floats exactly when `type` is.
bool requireTexelKind(Context& context, const ir::Resource& texture, ir::Type type);

/// The coordinate with the layer, if there is one, as a last lane.
ir::Value withLayer(ir::Builder& builder, ir::Value coordinate, ir::Value layer);

} // namespace metal2vulkan::lower
