#include "ir/rewrite.h"
#include "ir/texture_access.h"
#include "passes/webgpu/passes.h"
#include "passes/webgpu/sampling.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using air::Dimension;
using ir::Expr;
using ir::Op;
using ir::Value;

class TextureAdapter {
public:
  explicit TextureAdapter(ir::Module& module)
      : module_(module), rewriter_(module), builder_(rewriter_.builder()) {}

  void run() {
    rewriter_.run([&](ir::Instruction& access) {
      return ir::accessesTexels(access.op) ? adaptOperands(ir::TextureCall(access)) : &access;
    });
    // A 1D texture has no layers or levels, so each becomes a 2D one with one row.
    rewriter_.run([&](ir::Instruction& access) {
      const bool isLine = ir::takesTexture(access) &&
                          access.operands[0]->resource().shape.dimension == Dimension::D1;
      return isLine ? addRow(access) : &access;
    });
    for (ir::Resource& texture : module_.resources)
      if (texture.shape.dimension == Dimension::D1)
        texture.shape.dimension = Dimension::D2;
  }

private:
  /// What compares has a type of its own, so it is another resource for the same slot.
  Value forComparison(Value handle) {
    ir::Resource*& twin = twins_[&handle->resource()];
    if (!twin) {
      twin = &addCopy(module_, handle->resource());
      twin->compares = true;
    }
    return module_.create(Op::Handle, ir::kHandle, {}, 0, twin);
  }

  Value adaptOperands(ir::TextureCall call) {
    if (call.reference)
      call.texture = forComparison(call.texture);
    if (call.minLevel) {
      call.level = levelOf(builder_, call);
      call.bias = call.gradientX = call.gradientY = call.minLevel = nullptr;
    }
    if (call.offset && !call.offset->isConstant())
      addOffsetToCoordinate(call);
    if (call.op != Op::WriteTexel)
      return call.emit(builder_);
    // Metal drops a write outside the texture, where WebGPU may move it inside.
    builder_.ifThen((sizeOf(builder_, call.texture, nullptr) > call.coordinate).apply(Op::All),
                    [&] { call.emit(builder_); });
    return nullptr;
  }

  /// For a gather, which reads the first level.
  void addOffsetToCoordinate(ir::TextureCall& call) {
    const Expr size = sizeOf(builder_, call.texture, builder_.word(0)).cast(Op::UToF, ir::kF32);
    const Expr offset = size.with(std::exchange(call.offset, nullptr)).cast(Op::SToF, ir::kF32);
    ir::Values lanes = builder_.lanesOf(call.coordinate);
    for (unsigned axis = 0; axis < offset.type().lanes; ++axis) {
      const Expr texels = offset[axis];
      lanes[axis] = texels / size[axis] + lanes[axis];
    }
    call.coordinate = builder_.construct(lanes);
  }

  Value addRow(ir::Instruction& access) {
    if (access.op == Op::TextureSize) {
      Value size =
          builder_.emit(access.op, ir::kI32.withLanes(access.type.lanes + 1), access.operands);
      return builder_.swizzle(size, llvm::ArrayRef<unsigned>({0, 2}).take_front(access.type.lanes));
    }
    if (!ir::accessesTexels(access.op))
      return &access;
    ir::TextureCall call(access);
    for (Value* operand : {&call.coordinate, &call.gradientX, &call.gradientY, &call.offset}) {
      if (!*operand)
        continue;
      ir::Values lanes = builder_.lanesOf(*operand);
      const bool isSampledPlace = call.sampler && operand == &call.coordinate;
      lanes.insert(lanes.begin() + 1,
                   isSampledPlace ? builder_.real(ir::kF32, 0.5) : builder_.zero(lanes[0]->type));
      *operand = builder_.construct(lanes);
    }
    return call.emit(builder_);
  }

  ir::Module& module_;
  ir::Rewriter rewriter_;
  ir::Builder& builder_;
  llvm::DenseMap<const ir::Resource*, ir::Resource*> twins_;
};

/// A sampler filters unless it is known not to, or meets a texture that cannot be filtered.
void chooseFiltering(ir::Module& module, const WebGpuOptions& options) {
  for (ir::Resource& sampler : module.resources)
    if (sampler.kind == ir::ResourceKind::Sampler) {
      const SamplerState* state = stateOf(sampler, options);
      sampler.webgpu.filters = !state || filters(*state);
    }
  const auto forEachPair = [&](auto visit) {
    ir::walk(module, [&](const ir::Instruction& access) {
      if (access.op == Op::Sample || access.op == Op::Gather)
        visit(access.operands[0]->resource(), access.operands[1]->resource());
    });
  };
  forEachPair([&](const ir::Resource& texture, ir::Resource& sampler) {
    sampler.webgpu.filters &= isFilterable(texture, options);
  });
  forEachPair([&](ir::Resource& texture, const ir::Resource& sampler) {
    texture.webgpu.filters |= sampler.webgpu.filters;
  });
}

} // namespace

void adaptTextures(ir::Module& module, const Options& options) {
  if (!module.mayHave(Op::Handle))
    return;
  TextureAdapter(module).run();
  chooseFiltering(module, options.webgpu);
}

} // namespace metal2vulkan::passes::webgpu
