#include "prepare/constant_values.h"

#include "support/errors.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/GlobalVariable.h>

namespace metal2vulkan::prepare {
namespace {

llvm::Constant* parseBoolean(llvm::Type* type, llvm::StringRef text) {
  if (text.equals_insensitive("true") || text == "1")
    return llvm::ConstantInt::get(type, 1);
  if (text.equals_insensitive("false") || text == "0")
    return llvm::ConstantInt::get(type, 0);
  return nullptr;
}

llvm::Constant* parseInteger(llvm::Type* type, llvm::StringRef text, bool isSigned) {
  const bool negative = text.consume_front("-");
  text.consume_front("+");
  // A leading zero is not octal here.
  const unsigned radix = text.consume_front_insensitive("0x") ? 16 : 10;
  const unsigned bits = type->getIntegerBitWidth();
  uint64_t magnitude = 0;
  if (bits > 64 || text.getAsInteger(radix, magnitude))
    return nullptr;
  const uint64_t signedLimit = static_cast<uint64_t>(llvm::maxIntN(bits)) + (negative ? 1 : 0);
  const uint64_t unsignedLimit = negative ? 0 : llvm::maxUIntN(bits);
  if (magnitude > (isSigned ? signedLimit : unsignedLimit))
    return nullptr;
  const llvm::APInt value(bits, magnitude);
  return llvm::ConstantInt::get(type, negative ? -value : value);
}

llvm::Constant* parseReal(llvm::Type* type, llvm::StringRef text) {
  const llvm::fltSemantics& semantics = type->getFltSemantics();
  llvm::StringRef word = text;
  const bool negative = word.consume_front("-");
  if (word.equals_insensitive("inf") || word.equals_insensitive("infinity"))
    return llvm::ConstantFP::getInfinity(type, negative);
  llvm::APFloat value(semantics);
  auto status = value.convertFromString(text, llvm::APFloat::rmNearestTiesToEven);
  if (!status) {
    llvm::consumeError(status.takeError());
    return nullptr;
  }
  return (*status & llvm::APFloat::opOverflow) != 0 ? nullptr : llvm::ConstantFP::get(type, value);
}

llvm::Constant* parseLane(llvm::Type* type, llvm::StringRef typeName, llvm::StringRef text) {
  if (type->isFloatingPointTy())
    return parseReal(type, text);
  if (!type->isIntegerTy())
    return nullptr;
  return typeName.starts_with("bool") ? parseBoolean(type, text)
                                      : parseInteger(type, text, air::isSignedType(typeName));
}

} // namespace

Result<llvm::Constant*> parseConstantValue(const air::ConstantDeclaration& constant,
                                           llvm::StringRef text) {
  llvm::Type* type = constant.global->getValueType();
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  const unsigned count = vector ? vector->getNumElements() : 1;
  llvm::SmallVector<llvm::StringRef, 4> parts;
  text.split(parts, ',');
  llvm::SmallVector<llvm::Constant*, 4> lanes;
  for (const llvm::StringRef part : parts)
    lanes.push_back(parseLane(type->getScalarType(), constant.typeName, part.trim()));
  if (lanes.size() == count && !llvm::is_contained(lanes, nullptr))
    return vector ? llvm::ConstantVector::get(lanes) : lanes.front();

  std::string form = "a whole number in that type's range";
  if (constant.typeName.starts_with("bool"))
    form = "true or false";
  else if (type->isFPOrFPVectorTy())
    form = "a number such as 1.5, in that type's range";
  if (vector)
    form = std::to_string(count) + " values with commas between them, each " + form;
  return makeError(code::kInvalidOption,
                   "'" + text + "' is not a value for the " + constant.typeName + " constant '" +
                       constant.name + "'",
                   "give " + form);
}

} // namespace metal2vulkan::prepare
