#include "derivatives.h"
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

  Point point() {
    const Value value = next();
    Point at{};
    for (uint32_t axis = 0; axis < value.lanes(); ++axis)
      at.at(axis) = value.real(axis);
    return at;
  }

  /// Only the low four bits count.
  Coordinates offset(const TextureKind& kind) {
    if (kind.isCube)
      return {};
    const bool isUsed = next().bits() != 0;
    Coordinates offset = coordinates(true);
    for (int64_t& axis : offset)
      axis = isUsed ? signExtend(axis, 4) : 0;
    return offset;
  }

  /// Older versions of AIR have none.
  double leastLevel() { return nextIs(Scalar::Float) ? next().real() : -INFINITY; }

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
  const uint64_t levelOrSample = texture.kind.isBuffer ? 0 : operands.next().bits();
  if (!texture.kind.isMultisampled)
    return setResult(machine, call.result(), texture.read(at, layer, levelOrSample));
  if (levelOrSample >= texture.shape.samples)
    machine.memory.fail(Fault::OutOfBounds, "a sample that its texture lacks");
  setResult(machine, call.result(),
            texture.read(at, (layer * texture.shape.samples) + levelOrSample, 0));
}

void write(Machine& /*machine*/, Texture& texture, const Call& call) {
  Operands operands(call);
  const Coordinates at = operands.coordinates(false);
  const uint64_t layer = operands.layer(texture.kind);
  const Value texel = operands.next();
  texture.write(at, layer, texture.kind.isBuffer ? 0 : operands.next().bits(), texel);
}

struct SampleCall {
  SampleRequest request;
  /// In a fragment function its level comes from the quad. Elsewhere a bias moves level 0.
  bool isImplicit = false;
};

SampleCall readSampleCall(const TextureKind& kind, const Call& call) {
  Operands operands(call);
  SampleCall read;
  SampleRequest& request = read.request;
  request.sampler = operands.next().bits();
  if (kind.isDepth)
    operands.next();
  request.coordinates = operands.point();
  if (kind.isArray)
    request.layer = operands.next().bits();
  if (kind.compares)
    request.compared = operands.next().real();
  if (kind.hasGradients) {
    request.gradients = {operands.point(), operands.point()};
    request.origins.fill(request.coordinates);
    request.leastLevel = operands.leastLevel();
  }
  request.offset = operands.offset(kind);
  if (kind.gathers) {
    request.gathered = kind.isDepth ? 0 : operands.next().bits() & 3;
  } else if (!kind.hasGradients) {
    read.isImplicit = operands.next().bits() == 0;
    request.level = operands.next().real();
    request.leastLevel = operands.leastLevel();
  }
  return read;
}

void sampleOrGather(Machine& machine, Texture& texture, const Call& call) {
  setResult(machine, call.result(),
            sample(machine, texture, readSampleCall(texture.kind, call).request));
}

void addQuadGradients(const Machine& machine, const TextureKind& kind, const GroupCall& quad,
                      uint32_t lane, SampleRequest& request) {
  std::array<Point, 2> gradients{};
  for (uint32_t axis = 0; axis < 2; ++axis) {
    const std::optional<LanePair> lanes = derivativeLanes(machine, quad, lane, axis);
    if (!lanes) {
      // Any level may be taken, which matters only if the levels or the filters differ.
      request.level = machine.garbage() == 0 ? 0 : 99;
      return;
    }
    const Point from = readSampleCall(kind, quad[lanes->from]).request.coordinates;
    const Point to = readSampleCall(kind, quad[lanes->to]).request.coordinates;
    gradients.at(axis) = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
    request.origins.at(axis) = from;
  }
  request.gradients = gradients;
}

template <int Axis> void extent(Machine& machine, Texture& texture, const Call& call) {
  const uint64_t level = call.size() > 1 && !texture.kind.isMultisampled ? call[1].bits() : 0;
  call.result().setBits(0, level < texture.shape.levels
                               ? texture.shape.sizeAt(static_cast<uint32_t>(level))[Axis]
                               : machine.garbage());
}

void arraySize(Machine& /*machine*/, Texture& texture, const Call& call) {
  call.result().setBits(0,
                        texture.shape.layers / (texture.kind.isCube ? 6 : texture.shape.samples));
}

void levelCount(Machine& /*machine*/, Texture& texture, const Call& call) {
  call.result().setBits(0, texture.shape.levels);
}

void sampleCount(Machine& /*machine*/, Texture& texture, const Call& call) {
  call.result().setBits(0, texture.shape.samples);
}

const std::map<std::string_view, void (*)(Machine&, Texture&, const Call&)> kOperations = {
    {"read", read},
    {"write", write},
    {"sample", sampleOrGather},
    {"sample_compare", sampleOrGather},
    {"gather", sampleOrGather},
    {"gather_compare", sampleOrGather},
    {"get_width", extent<0>},
    {"get_height", extent<1>},
    {"get_depth", extent<2>},
    {"get_array_size", arraySize},
    {"get_num_mip_levels", levelCount},
    {"get_num_samples", sampleCount},
};

const TextureShape& shapeAt(Machine& machine, uint64_t handle) {
  const std::optional<uint32_t> buffer = machine.memory.bufferAt(handle);
  if (buffer && machine.dispatch.textures.contains(*buffer))
    return machine.dispatch.textures.at(*buffer);
  machine.memory.fail(Fault::Undefined, "an unbound texture");
  static const TextureShape oneTexel;
  return oneTexel;
}

/// Such as `sample` and the kind of `_texture_2d_array`; none for a name of another family.
std::optional<std::pair<std::string_view, TextureKind>> readName(const Name& name) {
  const std::string_view stem = name[1];
  const bool isDepth = !stem.contains("_texture_");
  const size_t split = stem.rfind(isDepth ? "_depth_" : "_texture_");
  if (split == std::string_view::npos)
    return std::nullopt;
  return std::pair(
      stem.substr(0, split),
      TextureKind{.dimensions = stem.contains("3d")
                                    ? 3U
                                    : (stem.contains("1d") || stem.contains("buffer") ? 1U : 2U),
                  .isArray = stem.find("_array", split) != std::string_view::npos,
                  .isCube = stem.contains("cube"),
                  .isDepth = isDepth,
                  .isBuffer = stem.contains("buffer"),
                  .isMultisampled = stem.contains("_ms"),
                  .gathers = stem.contains("gather"),
                  .compares = stem.contains("compare"),
                  .hasGradients = stem.contains("_grad"),
                  .storage = name.has("s") || name.has("u") ? Scalar::Int32 : Scalar::Float,
                  .isSigned = name.has("s")});
}

} // namespace

Texture::Texture(Machine& machine, const TextureKind& kind, uint64_t handle)
    : kind(kind), shape(shapeAt(machine, handle)), machine_(machine), handle_(handle) {}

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
  if (name[1] == "get_read_sampler")
    return [](Machine&, const Call& call) { call.result().setBits(0, 0); };
  const auto named = readName(name);
  if (named && named->first == "is_null")
    return
        [](Machine&, const Call& call) { call.result().setBits(0, call[0].bits() == 0 ? 1 : 0); };
  if (!named || !kOperations.contains(named->first))
    return {};
  return [kind = named->second, operation = kOperations.at(named->first)](Machine& machine,
                                                                          const Call& call) {
    Texture texture(machine, kind, call[0].bits());
    operation(machine, texture, call);
  };
}

GroupHandler bindSampleInQuad(const Callee& /*callee*/, const Name& name) {
  const auto named = readName(name);
  if (!named || !named->first.starts_with("sample"))
    return {};
  return [kind = named->second](Machine& machine, const GroupCall& quad) {
    quad.forActiveLanes([&](uint32_t lane) {
      auto [request, isImplicit] = readSampleCall(kind, quad[lane]);
      if (isImplicit)
        addQuadGradients(machine, kind, quad, lane, request);
      Texture texture(machine, kind, quad[lane][0].bits());
      setResult(machine, quad[lane].result(), sample(machine, texture, request));
    });
  };
}

} // namespace metal2vulkan::reference
