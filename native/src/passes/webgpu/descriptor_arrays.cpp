#include "ir/rewrite.h"
#include "ir/texture_access.h"
#include "passes/webgpu/passes.h"
#include "passes/webgpu/sampling.h"

namespace metal2vulkan::passes::webgpu {
namespace {

using ir::Op;
using ir::Value;

class Expander {
public:
  explicit Expander(ir::Module& module)
      : module_(module), rewriter_(module), builder_(rewriter_.builder()) {}

  void run() {
    // Derivatives must be taken before threads part ways.
    rewriter_.run([&](ir::Instruction& access) {
      if (!ir::hasImplicitLevel(access) ||
          !(varies(ir::descriptorIndex(access, 0)) || varies(ir::descriptorIndex(access, 1))))
        return &access;
      return ir::sampleWithGradients(builder_, access,
                                     ir::gradientsOf(builder_, ir::directionOf(builder_, access)));
    });
    rewriter_.run([&](ir::Instruction& access) {
      return ir::takesTexture(access) ? expand(access) : &access;
    });
  }

private:
  static bool varies(Value index) { return index && !index->isConstant(); }

  Value expand(const ir::Instruction& access) {
    const auto emit = [&](ir::Values operands) {
      llvm::append_range(operands, ir::plainOperands(access));
      return builder_.emit(access.op, access.type, operands, access.literal);
    };
    return choose(access, 0, [&](Value texture) {
      if (!ir::takesSampler(access.op))
        return emit({texture});
      return choose(access, 1, [&](Value sampler) { return emit({texture, sampler}); });
    });
  }

  Value choose(const ir::Instruction& access, size_t handle,
               llvm::function_ref<Value(Value)> body) {
    Value index = ir::descriptorIndex(access, handle);
    if (!index)
      return body(access.operands[handle]);
    const ir::Resource& array = access.operands[handle]->resource();
    if (!varies(index))
      return body(elementOf(array, std::min<uint64_t>(index->literal, array.count - 1)));

    std::vector<std::vector<uint32_t>> cases;
    for (uint32_t element = 0; element + 1 < array.count; ++element)
      cases.push_back({element});
    ir::Variable* result = access.type.isVoid() ? nullptr : &module_.addVariable(access.type);
    builder_.switchOn(index, std::move(cases), [&](size_t element) {
      Value value = body(elementOf(array, element));
      if (result)
        builder_.set(*result, value);
    });
    return result ? builder_.get(*result) : nullptr;
  }

  Value elementOf(const ir::Resource& array, uint32_t descriptor) {
    ir::Resource*& element = elements_[{array.id, descriptor}];
    if (!element) {
      element = &addCopy(module_, array);
      element->name += "_" + std::to_string(descriptor);
      element->count = element->levelCount = 1;
      element->firstLevel += descriptor % array.levelCount;
      moveTo(*element, descriptor / array.levelCount);
    }
    return module_.create(Op::Handle, ir::kHandle, {}, 0, element);
  }

  static void moveTo(ir::Resource& element, uint32_t index) {
    if (element.metalIndex)
      *element.metalIndex += index;
    if (!element.member)
      return;
    air::MemberPlace& place = element.member->place;
    for (const auto [stride, length] : llvm::reverse(place.arrays)) {
      place.offset += index % length * stride;
      index /= length;
    }
    place.arrays.clear();
  }

  ir::Module& module_;
  ir::Rewriter rewriter_;
  ir::Builder& builder_;
  std::map<std::pair<uint32_t, uint32_t>, ir::Resource*> elements_;
};

} // namespace

void expandDescriptorArrays(ir::Module& module) {
  if (llvm::any_of(module.resources,
                   [](const ir::Resource& resource) { return resource.isArray(); }))
    Expander(module).run();
}

} // namespace metal2vulkan::passes::webgpu
