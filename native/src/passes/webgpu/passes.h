#pragma once

// The passes for what WGSL and WebGPU lack, in the order in which they run.

#include "ir/module.h"
#include "metal2vulkan/options.h"
#include "passes/features.h"
#include "support/errors.h"

namespace metal2vulkan::passes::webgpu {

inline Diagnostic lacks(const llvm::Twine& what, const llvm::Twine& hint = "translate to SPIR-V") {
  return makeError(code::kNotInWebGpu, "WebGPU has no " + what, hint);
}

/// Refuses the operations that nothing in WGSL can stand for.
Failure refuseMissingOperations(const ir::Module& module);

/// Leaves only the stage inputs and outputs that WGSL has.
Failure adaptPorts(ir::Module& module, const Options& options, std::vector<Diagnostic>& warnings);

/// Bindings may not alias, so the slots that hold one buffer become one resource.
void shareBuffers(ir::Module& module, const Options& options);

/// Gives each storage texture the format that the options name. It is never guessed.
Failure chooseStorageFormats(ir::Module& module, const Options& options);

/// Makes a resource of each element of an array of textures or samplers, and a switch of its index.
void expandDescriptorArrays(ir::Module& module);

/// Samples by reading texels where WebGPU's samplers cannot do it: with a border, on integers, on a
/// format that is not filterable, and in comparisons beyond the first level.
Failure emulateSamplers(ir::Module& module, const Options& options);

/// Gives textures the shapes and types that WGSL has.
void adaptTextures(ir::Module& module, const Options& options);

/// Chooses words as the elements of memory that no other type can hold faithfully.
void keepInWords(ir::Module& module, const Options& options);

/// Types memory as atomic where it must be, and leaves only the atomics and barriers of WGSL.
void adaptSynchronization(ir::Module& module);

/// WGSL lets a driver rearrange any arithmetic. Where that would undo a precise formula, the value
/// in between is combined with a zero that only the host knows to be one.
void guardPreciseArithmetic(ir::Module& module);

/// With `f16`, does without 16-bit integers, and rounds conversions as Metal does.
void adaptHalves(ir::Module& module, const Features& features);

/// Folds what the other passes have made foldable, since people read this target.
void foldAgain(ir::Module& module);

/// A WGSL loop must have a `break`, and one inside a switch would only leave the switch.
void adaptBreaks(ir::Module& module);

/// WGSL evaluates constant expressions early, and rejects a module in which one overflows, divides
/// by zero or is not finite. Passes such operands through a `Copy`, which is not constant.
void hideConstants(ir::Module& module);

/// Refuses what the passes could not remove. Needs the recorded uses.
Failure refuseWhatRemains(const ir::Module& module);

/// Fits the buffers to the device's limits, and gives everything its binding.
Failure assignGroup(ir::Module& module, const Options& options);

} // namespace metal2vulkan::passes::webgpu
