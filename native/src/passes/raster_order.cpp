#include "ir/texture_access.h"
#include "passes/graphics.h"

namespace metal2vulkan::passes {
namespace {

bool reachesOrderedMemory(ir::Value instruction) {
  if (instruction->op == ir::Op::Call)
    return true;
  const ir::Instruction& named =
      ir::takesTexture(*instruction) ? *instruction->operands[0] : *instruction;
  if (std::holds_alternative<ir::Resource*>(named.subject) && named.resource().rasterOrdered)
    return true;
  return llvm::any_of(instruction->regions(), [](const ir::Region& region) {
    return llvm::any_of(region, reachesOrderedMemory);
  });
}

} // namespace

void orderFragments(ir::Module& module) {
  bool isOrdered = false;
  for (ir::Resource& resource : module.resources) {
    if (resource.used && resource.rasterOrdered) {
      isOrdered = true;
      resource.coherent = true;
    }
  }
  if (!isOrdered)
    return;
  // Vulkan has one section, which every invocation must enter exactly once.
  ir::Region& body = module.entry().body;
  const auto last = llvm::find_if(llvm::reverse(body), reachesOrderedMemory).base();
  body.insert(last, module.create(ir::Op::EndOrdered, ir::kVoid, {}));
  body.insert(llvm::find_if(body, reachesOrderedMemory),
              module.create(ir::Op::BeginOrdered, ir::kVoid, {}));
}

} // namespace metal2vulkan::passes
