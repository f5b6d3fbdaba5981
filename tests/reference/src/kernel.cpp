#include "reference/kernel.h"

#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

struct Executable {
  Executable(const KernelSource& source, Arithmetic arithmetic)
      : program(compile(source, arithmetic)) {
    for (const Callee& callee : program->callees)
      intrinsics.push_back(bindIntrinsic(callee, program->signature.stage));
  }

  std::unique_ptr<Program> program;
  std::vector<Intrinsic> intrinsics;
};

} // namespace

struct Kernel::Compiled {
  KernelSource source;
  Executable native;
  std::optional<Executable> varied;
};

Kernel::Kernel(const KernelSource& source)
    : compiled_(std::make_unique<Compiled>(source, Executable(source, Arithmetic::Native),
                                           std::nullopt)) {}

Kernel::~Kernel() = default;

const Signature& Kernel::signature() const { return compiled_->native.program->signature; }

std::vector<std::optional<uint32_t>> Kernel::slots(const ConstantValues& constants) {
  Dispatch dispatch;
  dispatch.constants = constants;
  const RunOptions options;
  Outcome outcome;
  Machine machine(*compiled_->native.program, compiled_->native.intrinsics, dispatch, options,
                  outcome);
  machine.initialize();
  std::vector<std::optional<uint32_t>> slots;
  for (const ParameterPlan& plan : compiled_->native.program->parameters)
    slots.push_back(machine.evaluate(plan.enabled) != 0
                        ? std::optional(machine.evaluate(plan.index))
                        : std::nullopt);
  return slots;
}

Outcome Kernel::run(const Dispatch& dispatch, const RunOptions& options) {
  const bool varies = options.variation.rounding != 0;
  if (varies && !compiled_->varied)
    compiled_->varied.emplace(compiled_->source, Arithmetic::Varied);
  const Executable& executable = varies ? *compiled_->varied : compiled_->native;
  Outcome outcome;
  Machine(*executable.program, executable.intrinsics, dispatch, options, outcome).run();
  return outcome;
}

Size3 TextureShape::sizeAt(uint32_t level) const {
  return {std::max(size[0] >> level, 1U), std::max(size[1] >> level, 1U),
          std::max(size[2] >> level, 1U)};
}

uint32_t TextureShape::texelsBefore(uint32_t level) const {
  uint32_t texels = 0;
  for (uint32_t before = 0; before < level; ++before) {
    const Size3 extent = sizeAt(before);
    texels += extent[0] * extent[1] * extent[2] * layers;
  }
  return texels;
}

std::string_view toString(Fault fault) {
  constexpr std::string_view names[] = {"none",    "out of bounds",       "misaligned", "data race",
                                        "runaway", "undefined behaviour", "unsupported"};
  return names[static_cast<int>(fault)];
}

} // namespace metal2vulkan::reference
