#include "lower/texture_operands.h"

namespace metal2vulkan::lower {
namespace {

using air::Dimension;
using air::IntrinsicId;

ir::Value unlessZero(ir::Value value) { return value->is(0) ? nullptr : value; }

/// Takes the operands after the texture in turn. A wrong one reads as zero and spoils the form.
class OperandReader {
public:
  explicit OperandReader(const IntrinsicCall& call)
      : call_(call), builder_(call.context.builder), shape_(call.intrinsic.shape),
        axes_(axesOf(shape_.dimension)), isCube_(shape_.dimension == Dimension::Cube) {}

  std::optional<TextureOperands> read() {
    switch (call_.intrinsic.id) {
    case IntrinsicId::Sample:
      readSample();
      break;
    case IntrinsicId::Gather:
      readGather();
      break;
    case IntrinsicId::Read:
      readRead();
      break;
    case IntrinsicId::Write:
      readWrite();
      break;
    case IntrinsicId::TexelLoad:
    case IntrinsicId::TexelStore:
    case IntrinsicId::TexelUpdate:
    case IntrinsicId::TexelCompareExchange:
      readAtomic(call_.intrinsic.id);
      break;
    case IntrinsicId::ClampedLevel:
    case IntrinsicId::UnclampedLevel:
      readLevelQuery();
      break;
    default:
      if (remaining() > 0)
        operands_.level = unlessZero(integer());
    }
    // From AIR 2.0 the list ends with the access that the texture's type declares.
    if (remaining() > 0)
      integer();
    if (!wellFormed_ || remaining() > 0)
      return std::nullopt;
    return operands_;
  }

private:
  size_t remaining() const { return call_.size() - next_; }

  const llvm::Type* nextType() const {
    return remaining() > 0 ? call_.operand(next_)->getType()
                           : llvm::Type::getVoidTy(call_.instruction.getContext());
  }

  /// The next operand, if it has the kind and the lanes of `type`.
  ir::Value take(ir::Type type) {
    if (nextType()->isIntOrIntVectorTy() || nextType()->isFPOrFPVectorTy()) {
      ir::Value value = call_[next_++];
      if (value->type.kind == type.kind && value->type.lanes == type.lanes &&
          value->type.bits <= 32)
        return value;
    }
    wellFormed_ = false;
    return builder_.zero(type);
  }

  ir::Value integer(unsigned lanes = 1) {
    return builder_.resize(take(ir::kI32.withLanes(lanes)), 32);
  }

  ir::Value real(unsigned lanes = 1) {
    return builder_.convertFloat(take(ir::kF32.withLanes(lanes)), ir::kF32);
  }

  /// Only the low four bits count.
  ir::Value offset() {
    const Expr bits = call_.context.expr(integer(axes_));
    ir::Values lanes = builder_.lanesOf(bits);
    for (ir::Value& lane : lanes)
      lane = (bits.with(lane) << 28).apply(Op::AShr, 28);
    return builder_.construct(lanes);
  }

  void readOptionalOffset() {
    if (isCube_)
      return;
    ir::Value isUsed = take(ir::kBool);
    ir::Value given = offset();
    if (!isUsed->is(0))
      operands_.offset = unlessZero(builder_.select(isUsed, given, builder_.zero(given->type)));
  }

  const llvm::Value* pointer() {
    return nextType()->isPointerTy() ? call_.operand(next_++) : nullptr;
  }

  /// A depth texture's type has a format, for which MSL knows one value only.
  void skipDepthFormat() {
    if (shape_.depth)
      integer();
  }

  void readSampler() {
    operands_.sampler = pointer();
    wellFormed_ =
        operands_.sampler && !shape_.multisampled && shape_.dimension != Dimension::Buffer;
  }

  void readSampledPlace() {
    readSampler();
    skipDepthFormat();
    operands_.coordinate = real(isCube_ ? 3 : axes_);
    if (shape_.arrayed)
      operands_.layer = integer();
    if (call_.intrinsic.compares)
      operands_.reference = real();
  }

  void readTexelPlace() {
    operands_.coordinate = integer(axes_);
    if (isCube_)
      operands_.face = integer();
    if (shape_.arrayed)
      operands_.layer = integer();
  }

  void readMinLevel() {
    if (nextType()->isFloatTy())
      operands_.minLevel = unlessZero(real());
  }

  void readLevelOrSample() {
    if (shape_.multisampled)
      operands_.sample = integer();
    else if (shape_.dimension != Dimension::Buffer)
      operands_.level = unlessZero(integer());
  }

  void readSample() {
    readSampledPlace();
    if (call_.intrinsic.gradients) {
      operands_.gradientX = real(operands_.coordinate->type.lanes);
      operands_.gradientY = real(operands_.coordinate->type.lanes);
      readMinLevel();
      readOptionalOffset();
      return;
    }
    readOptionalOffset();
    ir::Value isExplicit = take(ir::kBool);
    wellFormed_ = wellFormed_ && isExplicit->isConstant();
    if (isExplicit->is(1))
      operands_.level = real();
    else
      operands_.bias = unlessZero(real());
    readMinLevel();
  }

  void readGather() {
    readSampledPlace();
    wellFormed_ = wellFormed_ && axes_ == 2;
    readOptionalOffset();
    operands_.component = shape_.depth ? builder_.word(0) : integer();
  }

  void readLevelQuery() {
    readSampler();
    if (nextType()->isIntegerTy())
      skipDepthFormat();
    operands_.coordinate = real(isCube_ ? 3 : axes_);
  }

  void readAtomic(IntrinsicId id) {
    const auto readValue = [&] { operands_.texel = take(ir::kI32.withLanes(4)); };
    // MSL has only the relaxed order for textures.
    const auto readOrder = [&] { wellFormed_ = integer()->is(0) && wellFormed_; };
    wellFormed_ = !shape_.multisampled && !shape_.depth;
    if (id == IntrinsicId::TexelStore)
      readValue();
    readTexelPlace();
    if (nextType()->isVectorTy() && call_.context.keptLanes(nextType()) == axes_)
      operands_.offset = unlessZero(offset());
    if (id == IntrinsicId::TexelCompareExchange) {
      operands_.expected = pointer();
      wellFormed_ = wellFormed_ && operands_.expected;
      readValue();
      readOrder();
    } else if (id == IntrinsicId::TexelUpdate) {
      readValue();
    }
    readOrder();
  }

  void readRead() {
    // Newer compilers pass a sampler that means nothing.
    pointer();
    skipDepthFormat();
    readTexelPlace();
    if (nextType()->isVectorTy())
      operands_.offset = unlessZero(offset());
    readLevelOrSample();
  }

  void readWrite() {
    wellFormed_ = !shape_.multisampled && !shape_.depth;
    readTexelPlace();
    operands_.texel = take((nextType()->isFPOrFPVectorTy() ? ir::kF32 : ir::kI32).withLanes(4));
    readLevelOrSample();
  }

  const IntrinsicCall& call_;
  ir::Builder& builder_;
  const air::TextureShape shape_;
  const unsigned axes_;
  const bool isCube_;
  size_t next_ = 1;
  bool wellFormed_ = true;
  TextureOperands operands_;
};

/// Names can spell shapes that Metal does not have, such as an array of 3D textures.
bool exists(air::TextureShape shape) {
  const bool isFlat = axesOf(shape.dimension) == 2;
  const bool hasLayers = isFlat || shape.dimension == Dimension::D1;
  return (hasLayers || !shape.arrayed) && (isFlat || !shape.depth) &&
         (shape.dimension == Dimension::D2 || !shape.multisampled);
}

} // namespace

std::optional<TextureOperands> readTextureOperands(const IntrinsicCall& call) {
  if (!call.operand(0)->getType()->isPointerTy() || !exists(call.intrinsic.shape))
    return std::nullopt;
  return OperandReader(call).read();
}

} // namespace metal2vulkan::lower
