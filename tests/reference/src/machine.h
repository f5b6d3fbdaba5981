#pragma once

#include "intrinsics.h"
#include "memory.h"
#include "rounding.h"

namespace metal2vulkan::reference {

/// One run of a program.
class Machine {
public:
  Machine(Program& program, const std::vector<Intrinsic>& intrinsics, const Dispatch& dispatch,
          const RunOptions& options, Outcome& outcome);

  /// Gives the function constants their values and runs the static initialisers.
  void initialize();
  uint32_t evaluate(const Computed& number);
  void run();

  void call(uint32_t callee);
  [[nodiscard]] bool stopped() const { return program_.registers.fuel < 0; }
  [[nodiscard]] bool isConstantDefined(uint64_t address) const;
  /// The bits of a result that Metal leaves unspecified.
  [[nodiscard]] uint64_t garbage() const {
    return options_.variation.garbage * 0x0101010101010101ULL;
  }
  /// Stops the running SIMD-group until the others have arrived or returned.
  void waitForThreadgroup() { waiting_ = true; }

  /// Makes the running thread a helper.
  void discard();
  [[nodiscard]] bool isHelper(uint32_t lane) const { return ((helpers_ >> lane) & 1) != 0; }

  const Dispatch& dispatch;
  const Rounding rounding;
  Memory memory;

private:
  struct Threadgroup {
    Size3 position;
    Size3 size;
    uint32_t threads;
  };

  [[nodiscard]] std::vector<uint32_t> ordered(uint32_t count) const;
  uint8_t* frameOf(uint32_t thread) { return &frames_[size_t{thread} * program_.frameSize]; }
  void resolveArguments();
  std::optional<Size3> builtIn(const std::string& attribute, const Threadgroup& group,
                               uint32_t thread) const;
  [[nodiscard]] Size3 positionInGrid(const Threadgroup& group, uint32_t thread) const;
  void prepareThreads(const Threadgroup& group);
  void resume(uint32_t thread, uint32_t lane);
  void runThreadgroup(const Threadgroup& group);
  /// A vertex, or a quad of pixels.
  void runStage(const Threadgroup& group);
  /// Runs it up to a threadgroup barrier. False once all its threads have returned.
  bool runSimdGroup(uint32_t first, uint32_t count);

  Program& program_;
  const std::vector<Intrinsic>& intrinsics_;
  const RunOptions& options_;
  Outcome& outcome_;
  /// What each frame starts as.
  Bytes freshFrame_;
  Bytes frames_;
  std::vector<uint32_t> points_;
  /// For each SIMD-group, the lanes that are past a barrier and have yet to go on.
  std::vector<uint64_t> released_;
  std::vector<uint32_t> laneOrder_;
  uint64_t helpers_ = 0;
  uint32_t lane_ = 0;
  bool waiting_ = false;
};

} // namespace metal2vulkan::reference
