#include "ir/floats.h"

#include <llvm/ADT/APFloat.h>

#include <bit>

namespace metal2vulkan::ir {
namespace {

const llvm::fltSemantics& semanticsOf(Type type) {
  if (type.kind == Kind::BFloat)
    return llvm::APFloat::BFloat();
  return type.bits == 16 ? llvm::APFloat::IEEEhalf() : llvm::APFloat::IEEEsingle();
}

} // namespace

uint64_t toFloatBits(Type type, double value) {
  if (type.bits == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  llvm::APFloat real(value);
  bool inexact = false;
  real.convert(semanticsOf(type), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return real.bitcastToAPInt().getZExtValue();
}

double fromFloatBits(Type type, uint64_t bits) {
  return llvm::APFloat(semanticsOf(type), llvm::APInt(type.bits, bits)).convertToDouble();
}

} // namespace metal2vulkan::ir
