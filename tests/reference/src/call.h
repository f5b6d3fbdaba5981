#pragma once

#include "program.h"

#include <cstring>

namespace metal2vulkan::reference {

/// One operand or result in a thread's frame. A scalar reads the same at every lane.
class Value {
public:
  Value(const Slot& slot, uint8_t* frame) : type_(slot.type), bytes_(frame + slot.offset) {}

  [[nodiscard]] Scalar scalar() const { return type_.scalar; }
  [[nodiscard]] uint32_t width() const { return type_.bits; }
  [[nodiscard]] uint32_t lanes() const { return type_.lanes; }

  [[nodiscard]] uint64_t bits(uint32_t lane = 0) const {
    switch (byteSize(type_.scalar)) {
    case 1:
      return read<uint8_t>(lane);
    case 2:
      return read<uint16_t>(lane);
    case 4:
      return read<uint32_t>(lane);
    default:
      return read<uint64_t>(lane);
    }
  }
  [[nodiscard]] int64_t integer(uint32_t lane = 0) const {
    return signExtend(bits(lane), type_.bits);
  }
  [[nodiscard]] double real(uint32_t lane = 0) const {
    return decodeReal(type_.scalar, bits(lane));
  }

  void setBits(uint32_t lane, uint64_t value) const {
    const size_t size = byteSize(type_.scalar);
    std::memcpy(bytes_ + (lane * size), &value, size);
  }
  void setReal(uint32_t lane, double value) const {
    setBits(lane, encodeReal(type_.scalar, value));
  }
  void fill(uint8_t byte) const {
    std::memset(bytes_, byte, size_t{type_.lanes} * byteSize(type_.scalar));
  }

private:
  template <typename T> [[nodiscard]] T read(uint32_t lane) const {
    T value;
    std::memcpy(&value, bytes_ + (type_.lanes == 1 ? 0 : lane * sizeof(T)), sizeof(T));
    return value;
  }

  ValueType type_;
  uint8_t* bytes_;
};

/// One thread's call.
class Call {
public:
  Call(const Callee& callee, uint8_t* frame) : callee_(&callee), frame_(frame) {}

  [[nodiscard]] size_t size() const { return callee_->operands.size(); }
  Value operator[](size_t operand) const { return {callee_->operands[operand], frame_}; }
  [[nodiscard]] Value result() const { return {callee_->result, frame_}; }

private:
  const Callee* callee_;
  uint8_t* frame_;
};

} // namespace metal2vulkan::reference
