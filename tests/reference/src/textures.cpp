#include "texture.h"

namespace metal2vulkan::reference {
namespace {

constexpr uint64_t kTexelSize = 16;

/// Reads a call's operands in order.
class Operands {
public:
  explicit Operands(const Call& call) : call_(call) {}

  Value next() { return call_[std::min(next_++, call_.size() - 1)]; }
  [[nodiscard]] bool nextIs(Scalar scalar) const {
    return next_ < call_.size() && call_[next_].scalar() == scalar;
  }
  [[nodiscard]] bool nextIsVector() const {
    return next_ < call_.size() && call_[next_].lanes() > 1;
  }

  Coordinates coordinates(bool isSigned) {
    const Value value = next();
    Coordinates at{};
    for (uint32_t axis = 0; axis < value.lanes(); ++axis)
      at.at(axis) = isSigned ? value.integer(axis) : static_cast<int64_t>(value.bits(axis));
    return at;
  }

  uint64_t layer(const TextureKind& kind) {
    const uint64_t face = kind.isCube ? next().bits() : 0;
    return face + (kind.isArray ? next().bits() * (kind.isCube ? 6 : 1) : 0);
  }

private:
  const Call& call_;
  size_t next_ = 1;
};

void setResult(const Machine& machine, const Value& result, const Texel& texel) {
  for (uint32_t lane = 0; lane < result.lanes(); ++lane)
    if (isReal(result.scalar()))
      result.setReal(lane, machine.rounding.exact(result.scalar(), texel.at(lane)));
    else
      result.setBits(lane, static_cast<int64_t>(texel.at(lane)));
}

void read(Machine& machine, Texture& texture, const Call& call) {
  Operands operands(call);
  if (operands.nextIs(Scalar::Address))
    operands.next();
  if (texture.kind.isDepth)
    operands.next();
  Coordinates at = operands.coordinates(false);
  const uint64_t layer = operands.layer(texture.kind);
  if (operands.nextIsVector()) {
    const Coordinates offset = operands.coordinates(true);
    at = {at[0] + offset[0], at[1] + offset[1], at[2] + offset[2]};
  }
  setResult(machine, call.result(),
            texture.read(at, layer, texture.kind.isBuffer ? 0 : operands.next().bits()));
}

void write(Machine& /*machine*/, Texture& texture, const Call& call) {
  Operands operands(call);
  const Coordinates at = operands.coordinates(false);
  const uint64_t layer = operands.layer(texture.kind);
  const Value texel = operands.next();
  texture.write(at, layer, texture.kind.isBuffer ? 0 : operands.next().bits(), texel);
}

template <bool Gathers> void sampleOrGather(Machine& machine, Texture& texture, const Call& call) {
  Operands operands(call);
  SampleRequest request;
  request.sampler = operands.next().bits();
  if (texture.kind.isDepth)
    operands.next();
  const Value point = operands.next();
  for (uint32_t axis = 0; axis < point.lanes(); ++axis)
    request.coordinates.at(axis) = point.real(axis);
  if (texture.kind.isArray)
    request.layer = operands.next().bits();
  if (!texture.kind.isCube) {
    const bool hasOffset = operands.next().bits() != 0;
    const Coordinates offset = operands.coordinates(true);
    for (size_t axis = 0; hasOffset && axis < 3; ++axis)
      request.offset.at(axis) = signExtend(offset.at(axis), 4);
  }
  if (Gathers) {
    request.gathered = texture.kind.isDepth ? 0 : operands.next().bits() & 3;
  } else {
    // Outside fragment functions a bias moves level 0, so it is a level too.
    operands.next();
    request.level = operands.next().real();
  }
  setResult(machine, call.result(), sample(machine, texture, request));
}

template <int Axis> void extent(Machine& /*machine*/, Texture& texture, const Call& call) {
  const uint64_t level = call.size() > 1 ? call[1].bits() : 0;
  call.result().setBits(
      0, texture.shape.sizeAt(static_cast<uint32_t>(std::min<uint64_t>(level, 31)))[Axis]);
}

void arraySize(Machine& /*machine*/, Texture& texture, const Call& call) {
  call.result().setBits(0, texture.shape.layers / (texture.kind.isCube ? 6 : 1));
}

void levelCount(Machine& /*machine*/, Texture& texture, const Call& call) {
  call.result().setBits(0, texture.shape.levels);
}

const std::map<std::string_view, void (*)(Machine&, Texture&, const Call&)> kOperations = {
    {"read", read},
    {"write", write},
    {"sample", sampleOrGather<false>},
    {"gather", sampleOrGather<true>},
    {"get_width", extent<0>},
    {"get_height", extent<1>},
    {"get_depth", extent<2>},
    {"get_array_size", arraySize},
    {"get_num_mip_levels", levelCount},
};

} // namespace

Texture::Texture(Machine& machine, const TextureKind& kind, uint64_t handle)
    : kind(kind), machine_(machine), handle_(handle) {
  const std::optional<uint32_t> buffer = machine.memory.bufferAt(handle);
  if (buffer && machine.dispatch.textures.contains(*buffer))
    shape = machine.dispatch.textures.at(*buffer);
  else
    machine.memory.fail(Fault::Undefined, "an unbound texture");
}

uint64_t Texture::address(const Coordinates& at, uint64_t layer, uint64_t level) {
  bool inside = level < shape.levels && layer < shape.layers;
  const Size3 size = shape.sizeAt(inside ? static_cast<uint32_t>(level) : 0);
  uint64_t index = layer;
  for (const size_t axis : {2, 1, 0}) {
    inside &= at.at(axis) >= 0 && at.at(axis) < size.at(axis);
    index = (index * size.at(axis)) + at.at(axis);
  }
  if (!inside) {
    machine_.memory.fail(Fault::OutOfBounds, "a texel outside its texture");
    return handle_;
  }
  return handle_ + ((shape.texelsBefore(static_cast<uint32_t>(level)) + index) * kTexelSize);
}

Texel Texture::read(const Coordinates& at, uint64_t layer, uint64_t level) {
  const uint64_t start = address(at, layer, level);
  Texel texel{};
  for (uint64_t lane = 0; lane < 4; ++lane) {
    const uint64_t bits = machine_.memory.load(start + (4 * lane), kind.storage);
    const int64_t whole = kind.isSigned ? signExtend(bits, 32) : static_cast<int64_t>(bits);
    texel.at(lane) =
        isReal(kind.storage) ? decodeReal(kind.storage, bits) : static_cast<double>(whole);
  }
  return texel;
}

void Texture::write(const Coordinates& at, uint64_t layer, uint64_t level, const Value& texel) {
  const uint64_t start = address(at, layer, level);
  for (uint32_t lane = 0; lane < 4; ++lane) {
    const uint64_t whole = kind.isSigned ? texel.integer(lane) : texel.bits(lane);
    machine_.memory.store(start + (uint64_t{4} * lane), kind.storage,
                          isReal(kind.storage) ? encodeReal(kind.storage, texel.real(lane))
                                               : whole);
  }
}

Handler bindTexture(const Callee& /*callee*/, const Name& name) {
  const std::string_view stem = name[1];
  if (stem == "get_read_sampler")
    return [](Machine&, const Call& call) { call.result().setBits(0, 0); };
  const bool isDepth = stem.find("_texture_") == std::string_view::npos;
  const size_t split = stem.rfind(isDepth ? "_depth_" : "_texture_");
  if (split == std::string_view::npos)
    return {};
  if (stem.starts_with("is_null"))
    return
        [](Machine&, const Call& call) { call.result().setBits(0, call[0].bits() == 0 ? 1 : 0); };
  const auto mentions = [shape = stem.substr(split)](std::string_view word) {
    return shape.find(word) != std::string_view::npos;
  };
  const auto operation = kOperations.find(stem.substr(0, split));
  if (operation == kOperations.end() || mentions("_ms") || mentions("_grad"))
    return {};
  const TextureKind kind{.dimensions =
                             mentions("3d") ? 3U : (mentions("1d") || mentions("buffer") ? 1U : 2U),
                         .isArray = mentions("array"),
                         .isCube = mentions("cube"),
                         .isDepth = isDepth,
                         .isBuffer = mentions("buffer"),
                         .storage = name.has("s") || name.has("u") ? Scalar::Int32 : Scalar::Float,
                         .isSigned = name.has("s")};
  return [kind, operation = operation->second](Machine& machine, const Call& call) {
    Texture texture(machine, kind, call[0].bits());
    operation(machine, texture, call);
  };
}

} // namespace metal2vulkan::reference
