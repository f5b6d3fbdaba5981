#pragma once

#include "program.h"
#include "races.h"

namespace metal2vulkan::reference {

/// All memory of one run. It checks bounds, alignment and races, and marks what is written.
class Memory {
public:
  Memory(Program& program, const Dispatch& dispatch, const RunOptions& options, Outcome& outcome);

  /// Records the first fault and ends the run.
  void fail(Fault fault, std::string message);

  /// The host's address of these bytes. After a fault it is that of some scratch bytes.
  ///
  /// A store's value is not known yet, so its race is judged at the next `settle`.
  uint8_t* access(uint64_t address, Access access);
  void settle();

  uint64_t load(uint64_t address, Scalar scalar, bool synchronized = false);
  void store(uint64_t address, Scalar scalar, uint64_t bits, bool synchronized = false);
  /// As `memmove`. The bytes keep the type that they were written as.
  void copy(uint64_t target, uint64_t source, uint64_t size);

  [[nodiscard]] uint64_t addressOfBuffer(Location location) const;
  [[nodiscard]] std::optional<uint32_t> bufferAt(uint64_t address) const;
  uint64_t addThreadgroupArgument(uint32_t parameter, uint32_t length);
  Bytes& variable(uint32_t number) { return regions_[number + 1]->bytes; }
  /// Gives threadgroup memory its garbage.
  void beginThreadgroup();
  /// Moves the results to the outcome.
  void finish();

  Clock clock;
  /// The running thread is a helper, whose stores to buffers and textures have no effect.
  bool dropsStores = false;

private:
  struct Region {
    std::string name;
    Space space = Space::Device;
    Bytes bytes;
    std::vector<Mark> marks;
    History history;
    /// How far it may grow.
    uint64_t limit = 0;
    std::optional<uint32_t> buffer;
    std::optional<uint32_t> parameter;
    const Variable* local = nullptr;
  };

  struct PendingStore {
    Region* region = nullptr;
    uint64_t offset = 0;
    uint32_t size = 0;
    uint8_t before[kGarbageSize] = {};
  };

  struct View {
    uint8_t* bytes = nullptr;
    Mark* marks = nullptr;
  };

  View locate(uint64_t address, Access access);
  View refuse(Fault fault, const Region& region, uint64_t offset, Access access);
  Region& addRegion(std::string name, Space space, uint64_t limit);
  void addBuffersUpTo(uint32_t buffer);
  void grow(Region& region, uint64_t size) const;
  void supply(uint32_t buffer, uint64_t offset, Access access);
  void recordRead(Region& region, uint64_t offset, Access access);

  Program& program_;
  const RunOptions& options_;
  Outcome& outcome_;
  /// The low half of a buffer's address, which is as unspecified as its region.
  uint32_t bufferStart_;
  std::vector<std::unique_ptr<Region>> regions_;
  std::vector<uint32_t> bufferRegions_;
  PendingStore pending_;
  uint8_t scratch_[kGarbageSize] = {};
};

} // namespace metal2vulkan::reference
