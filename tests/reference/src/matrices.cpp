// SIMD-group matrices and asynchronous copies.

#include "machine.h"

#include <algorithm>

namespace metal2vulkan::reference {
namespace {

constexpr uint32_t kMatrixLanes = 32;

/// Calls `action(lane, element, row, column)` for the two elements that each lane holds.
template <typename Action> void forElements(const GroupCall& group, Action action) {
  for (uint32_t lane = 0; lane < kMatrixLanes; ++lane) {
    const auto bit = [&](int index) { return (lane >> index) & 1; };
    for (uint32_t element = 0; element < 2 && group.isActive(lane); ++element)
      action(lane, element, (4 * bit(4)) + (2 * bit(2)) + bit(1),
             (4 * bit(3)) + (2 * bit(0)) + element);
  }
}

/// `first` is the pointer's place among the operands.
uint64_t elementAddress(const Call& call, size_t first, Scalar scalar, uint64_t row,
                        uint64_t column) {
  uint64_t index = 0;
  if (call[first + 1].lanes() == 2) {
    const Value stride = call[first + 2];
    const Value origin = call[first + 3];
    index =
        ((row + origin.bits(1)) * stride.bits(1)) + ((column + origin.bits(0)) * stride.bits(0));
  } else {
    if (call[first + 3].bits() != 0)
      std::swap(row, column);
    const Value origin = call[first + 2];
    index = ((row + origin.bits(1)) * call[first + 1].bits()) + column + origin.bits(0);
  }
  return call[first].bits() + (index * byteSize(scalar));
}

void load(Machine& machine, const GroupCall& group) {
  forElements(group, [&](uint32_t lane, uint32_t element, uint32_t row, uint32_t column) {
    const Value result = group[lane].result();
    machine.memory.clock.setLane(lane);
    result.setBits(element,
                   machine.memory.load(elementAddress(group[lane], 0, result.scalar(), row, column),
                                       result.scalar()));
  });
}

void store(Machine& machine, const GroupCall& group) {
  forElements(group, [&](uint32_t lane, uint32_t element, uint32_t row, uint32_t column) {
    const Value matrix = group[lane][0];
    machine.memory.clock.setLane(lane);
    machine.memory.store(elementAddress(group[lane], 1, matrix.scalar(), row, column),
                         matrix.scalar(), matrix.bits(element));
    machine.memory.settle();
  });
}

GroupHandler initialize(bool diagonal) {
  return [=](Machine&, const GroupCall& group) {
    forElements(group, [&](uint32_t lane, uint32_t element, uint32_t row, uint32_t column) {
      group[lane].result().setReal(element, !diagonal || row == column ? group[lane][0].real() : 0);
    });
  };
}

void multiply(Machine& machine, const GroupCall& group) {
  if (group.activeLanes() != lowBits(kMatrixLanes))
    return machine.memory.fail(Fault::Undefined, "a matrix product with inactive lanes");
  double operands[3][8][8] = {};
  forElements(group, [&](uint32_t lane, uint32_t element, uint32_t row, uint32_t column) {
    for (size_t index = 0; index < group[lane].size(); ++index)
      operands[index][row][column] =
          machine.rounding.flush(group[lane][index].scalar(), group[lane][index].real(element));
  });
  const Rounding& rounding = machine.rounding;
  forElements(group, [&](uint32_t lane, uint32_t element, uint32_t row, uint32_t column) {
    const Value result = group[lane].result();
    // The precision of the partial sums is unspecified: at worst it is the result's.
    const Scalar format = rounding.varies() ? result.scalar() : Scalar::Float;
    double sum = operands[2][row][column];
    for (uint32_t step = 0; step < 8; ++step) {
      const double product = operands[0][row][step] * operands[1][step][column];
      sum = rounding.varies() ? rounding.exact(format, sum + rounding.exact(format, product))
                              : static_cast<float>(sum + product);
    }
    result.setReal(element, sum);
  });
}

void copyElement(Machine& machine, uint64_t target, std::optional<uint64_t> source, uint64_t size) {
  // The type only tells a supplier what to invent, and these copies usually move floats.
  const Scalar unit = size % 4 == 0 ? Scalar::Float : (size % 2 == 0 ? Scalar::Half : Scalar::Int8);
  for (uint64_t done = 0; done < size; done += byteSize(unit))
    machine.memory.store(target + done, unit,
                         source ? machine.memory.load(*source + done, unit) : 0);
}

/// Operands: element size, alignment, target, source, count.
void copyRow(Machine& machine, const Call& call) {
  const uint64_t size = call[0].bits();
  for (uint64_t index = 0; index < call[4].bits() && !machine.stopped(); ++index)
    copyElement(machine, call[2].bits() + (index * size), call[3].bits() + (index * size), size);
}

/// Operands: element size and alignment; for the target and then the source a pointer, the row and
/// element strides and the tile's size; the offset in the source; and whether elements outside the
/// source's tile repeat its edge instead of being zero.
void copyTile(Machine& machine, const Call& call) {
  const uint64_t size = call[0].bits();
  const auto address = [&](size_t first, int64_t x, int64_t y) {
    return call[first].bits() +
           (((y * call[first + 1].bits()) + (x * call[first + 2].bits())) * size);
  };
  const int64_t width = call[9].integer(0);
  const int64_t height = call[9].integer(1);
  const bool repeatsEdge = call[11].bits() != 0 && width > 0 && height > 0;
  for (int64_t y = 0; y < call[5].integer(1) && !machine.stopped(); ++y)
    for (int64_t x = 0; x < call[5].integer(0) && !machine.stopped(); ++x) {
      const int64_t sourceX = x + call[10].integer(0);
      const int64_t sourceY = y + call[10].integer(1);
      std::optional<uint64_t> source;
      if (repeatsEdge || (sourceX >= 0 && sourceX < width && sourceY >= 0 && sourceY < height))
        source = address(6, std::clamp<int64_t>(sourceX, 0, width - 1),
                         std::clamp<int64_t>(sourceY, 0, height - 1));
      copyElement(machine, address(2, x, y), source, size);
    }
}

/// The copy is made at once, with the operands of the first active lane.
GroupHandler asynchronous(void (*copy)(Machine&, const Call&)) {
  return [=](Machine& machine, const GroupCall& group) {
    const auto first = static_cast<uint32_t>(std::countr_zero(group.activeLanes()));
    machine.memory.clock.setLane(first);
    copy(machine, group[first]);
  };
}

GroupHandler bindOperation(std::string_view operation) {
  if (operation == "load")
    return load;
  if (operation == "store")
    return store;
  if (operation == "multiply" || operation == "multiply_accumulate")
    return multiply;
  if (operation == "init_diag" || operation == "init_filled")
    return initialize(operation == "init_diag");
  return {};
}

} // namespace

GroupHandler bindMatrix(const Callee& /*callee*/, const Name& name) {
  if (name[1] == "simdgroup_async_copy_1d")
    return asynchronous(copyRow);
  if (name[1] == "simdgroup_async_copy_2d")
    return asynchronous(copyTile);
  constexpr std::string_view prefix = "simdgroup_matrix_8x8_";
  const GroupHandler handler =
      name[1].starts_with(prefix) ? bindOperation(name[1].substr(prefix.size())) : GroupHandler();
  if (!handler)
    return {};
  return [handler](Machine& machine, const GroupCall& group) {
    if (group.width() != kMatrixLanes)
      return machine.memory.fail(Fault::Unsupported,
                                 "a SIMD-group matrix at a width other than 32");
    handler(machine, group);
  };
}

} // namespace metal2vulkan::reference
