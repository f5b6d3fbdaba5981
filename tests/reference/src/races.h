#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

namespace metal2vulkan::reference {

/// Says which earlier accesses nothing orders with the running lane's.
///
/// Threadgroups run one after another, and so do SIMD-groups between two barriers. A phase is one
/// SIMD-group's run up to a barrier of either kind, so each relation is a range of phases.
class Clock {
public:
  /// A phase and a lane. Zero is no access.
  using Stamp = uint32_t;

  void beginThreadgroup() { threadgroupStart_ = phase_ + 1; }
  void passThreadgroupBarrier() { barrierStart_ = phase_ + 1; }
  void beginSimdGroup() { simdGroupStart_ = ++phase_; }
  void passSimdGroupBarrier() { ++phase_; }
  void setLane(uint32_t lane) { lane_ = lane; }

  [[nodiscard]] Stamp now() const { return (phase_ << kLaneBits) | lane_; }

  /// Lanes run in lockstep for threadgroup memory, which also starts afresh in each threadgroup.
  [[nodiscard]] bool isConcurrent(Stamp stamp, bool threadgroupMemory) const {
    const uint32_t phase = stamp >> kLaneBits;
    if (phase >= barrierStart_ && phase < simdGroupStart_)
      return true;
    if (threadgroupMemory || stamp == 0)
      return false;
    return phase < threadgroupStart_ || (phase == phase_ && stamp != now());
  }

  /// One stamp that is concurrent with whatever either that reader or this lane is.
  [[nodiscard]] Stamp addReader(Stamp reader, bool threadgroupMemory) const {
    if (!isConcurrent(reader, threadgroupMemory))
      return now();
    return (reader >> kLaneBits) == phase_ ? reader | kSeveralLanes : reader;
  }

private:
  static constexpr uint32_t kLaneBits = 7;
  static constexpr uint32_t kSeveralLanes = (1U << kLaneBits) - 1;
  uint32_t phase_ = 0;
  uint32_t lane_ = 0;
  uint32_t threadgroupStart_ = 1;
  uint32_t barrierStart_ = 1;
  uint32_t simdGroupStart_ = 1;
};

/// The last accesses to each byte of a region.
class History {
public:
  struct Cell {
    Clock::Stamp writer = 0;
    Clock::Stamp reader = 0;
  };

  Cell& operator[](uint64_t offset) {
    if (offset / kPageSize >= pages_.size())
      pages_.resize((offset / kPageSize) + 1);
    std::unique_ptr<Page>& page = pages_[offset / kPageSize];
    if (!page)
      page = std::make_unique<Page>();
    return (*page)[offset % kPageSize];
  }

private:
  static constexpr uint64_t kPageSize = 256;
  using Page = std::array<Cell, kPageSize>;
  std::vector<std::unique_ptr<Page>> pages_;
};

} // namespace metal2vulkan::reference
