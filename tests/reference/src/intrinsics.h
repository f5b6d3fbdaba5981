#pragma once

#include "call.h"

#include <functional>

namespace metal2vulkan::reference {

/// A callee's name, cut at its dots.
class Name {
public:
  explicit Name(std::string_view name);

  /// Empty past the end. Part 0 is `air` or `llvm`.
  std::string_view operator[](size_t index) const {
    return index < parts_.size() ? parts_[index] : std::string_view();
  }
  [[nodiscard]] bool has(std::string_view part) const;

private:
  std::vector<std::string_view> parts_;
};

/// The call that the active lanes of a SIMD-group make together.
class GroupCall {
public:
  GroupCall(const Callee& callee, uint8_t* frames, size_t frameSize, uint64_t active,
            uint32_t width)
      : callee_(callee), frames_(frames), frameSize_(frameSize), active_(active), width_(width) {}

  [[nodiscard]] uint32_t width() const { return width_; }
  [[nodiscard]] uint64_t activeLanes() const { return active_; }
  [[nodiscard]] bool isActive(uint32_t lane) const {
    return lane < width_ && ((active_ >> lane) & 1) != 0;
  }
  Call operator[](uint32_t lane) const { return {callee_, frames_ + (lane * frameSize_)}; }

  template <typename Action> void forActiveLanes(Action action) const {
    for (uint32_t lane = 0; lane < width_; ++lane)
      if (isActive(lane))
        action(lane);
  }

  /// The same call, as the four lanes from this one make it.
  [[nodiscard]] GroupCall quad(uint32_t first) const {
    return {callee_, frames_ + (first * frameSize_), frameSize_, (active_ >> first) & 15, 4};
  }

private:
  const Callee& callee_;
  uint8_t* frames_;
  size_t frameSize_;
  uint64_t active_;
  uint32_t width_;
};

using Handler = std::function<void(Machine&, const Call&)>;
using GroupHandler = std::function<void(Machine&, const GroupCall&)>;

/// One of the two is set.
struct Intrinsic {
  Handler perLane;
  GroupHandler together;
};

/// A function that the reference does not know faults when it is called.
Intrinsic bindIntrinsic(const Callee& callee, Stage stage);

// Each of these gives nothing for a callee that is not its own.
Handler bindMath(const Callee& callee, const Name& name);
Handler bindInteger(const Callee& callee, const Name& name);
Handler bindConversion(const Callee& callee, const Name& name);
Handler bindPacking(const Callee& callee, const Name& name);
Handler bindAtomic(const Callee& callee, const Name& name);
Handler bindTexture(const Callee& callee, const Name& name);
GroupHandler bindSampleInQuad(const Callee& callee, const Name& name);
GroupHandler bindDerivative(const Callee& callee, const Name& name);
GroupHandler bindSimd(const Callee& callee, const Name& name);
GroupHandler bindMatrix(const Callee& callee, const Name& name);

} // namespace metal2vulkan::reference
