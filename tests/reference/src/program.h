#pragma once

#include "reference/kernel.h"

namespace metal2vulkan::reference {

class Machine;

constexpr uint32_t kGarbageSize = 1024;

/// What compiled code reads and writes directly, at a fixed address.
struct Registers {
  /// The running thread's frame: its locals, its live values and the operands of its current call.
  uint8_t* frame = nullptr;
  /// Once this is negative every loop returns, which is how a fault ends the thread.
  int64_t fuel = 0;
  Machine* machine = nullptr;
  uint8_t garbage[kGarbageSize] = {};
};

/// A pointer is the number of a region above a byte offset. Region 0 is null.
constexpr uint32_t kOffsetBits = 40;
constexpr uint64_t addressOf(uint64_t region) { return region << kOffsetBits; }

enum class Space : uint8_t { Thread, Device, Constant, Threadgroup };

/// A global or a local. Number i is region i + 1. No function recurses, so a local has one place.
struct Variable {
  std::string name;
  Space space = Space::Thread;
  uint32_t size = 0;
  /// For a local, its place in the frame. Its marks follow it there.
  uint32_t frameOffset = 0;
  /// Empty when it starts uninitialised.
  Bytes initial;
};

/// A value in the frame, with its lanes packed.
struct Slot {
  ValueType type;
  uint32_t offset = 0;
};

/// A function that the runtime implements.
struct Callee {
  std::string name;
  Slot result;
  std::vector<Slot> operands;
  bool fast = false;
};

/// A load or a store.
struct Access {
  uint32_t size = 0;
  uint16_t alignment = 1;
  Scalar scalar = Scalar::Int8;
  bool isStore : 1 = false;
  /// Atomic or volatile, and so never part of a race.
  bool isSynchronized : 1 = false;
  uint8_t unused : 6 = 0;
};
static_assert(sizeof(Access) == sizeof(uint64_t), "compiled code passes it in one register");

/// The callee of a point at which lanes only wait for one another.
constexpr uint32_t kNoCallee = ~0U;
/// The point of a thread that has returned.
constexpr uint32_t kFinished = ~0U;

/// A number from the metadata, which a static initialiser may compute.
struct Computed {
  uint32_t value = 0;
  std::optional<uint32_t> variable;
};

struct ParameterPlan {
  Slot slot;
  Computed index;
  Computed enabled{.value = 1, .variable = {}};
};

struct Program {
  Signature signature;
  std::vector<ParameterPlan> parameters;
  /// The variable of each of the signature's constants.
  std::vector<uint32_t> constantVariables;
  std::vector<Variable> variables;
  std::vector<Callee> callees;
  /// The callee at each place where a thread can stop; point 0 is the start. Points are numbered so
  /// that the lanes at the lowest one are those that the others must wait for.
  std::vector<uint32_t> points;
  uint32_t frameSize = 0;

  Registers registers;
  Bytes blocksRun;
  void (*initialize)() = nullptr;
  /// Runs the thread from one point to the next.
  uint32_t (*resume)(uint32_t point) = nullptr;
  std::shared_ptr<void> code;

  uint32_t reserveFrame(uint64_t size) {
    const uint32_t offset = frameSize;
    frameSize += static_cast<uint32_t>((size + 7) & ~7ULL);
    return offset;
  }
};

/// What compiled code calls.
namespace hooks {
uint8_t* access(Machine* machine, uint64_t address, uint64_t packedAccess);
void call(Machine* machine, uint32_t callee);
} // namespace hooks

/// Whether the lanes of a SIMD-group, or of a quad of pixels, make this call together.
bool isCollective(std::string_view name, Stage stage);

std::vector<KernelSource> listModule(std::string_view module);

enum class Arithmetic : uint8_t {
  /// LLVM's own instructions.
  Native,
  /// Calls to the runtime, which can vary their rounding.
  Varied,
};

/// Throws `Error`.
std::unique_ptr<Program> compile(const KernelSource& source, Arithmetic arithmetic);

} // namespace metal2vulkan::reference
