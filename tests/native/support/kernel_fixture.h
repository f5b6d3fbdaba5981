#pragma once

#include "ir/expr.h"

#include <gtest/gtest.h>

namespace metal2vulkan {

/// A kernel to build IR in, with a buffer for its results.
class KernelFixture : public testing::Test {
protected:
  ir::Expr expr(ir::Value value) { return {builder, value}; }
  ir::Expr thread() { return expr(builder.input(ir::Builtin::ThreadIndex)); }
  ir::Expr group() { return expr(builder.input(ir::Builtin::ThreadgroupInGrid))[0]; }
  void keep(ir::Value value) { builder.store(results, builder.word(0), value, 4); }

  size_t count(ir::Op op) const {
    size_t found = 0;
    ir::walk(module, [&](const ir::Instruction& instruction) { found += instruction.op == op; });
    return found;
  }

  ir::Module module;
  ir::Builder builder{module, &module.addFunction("test").body};
  ir::Resource& results = module.addResource(ir::ResourceKind::Buffer, "results");
};

} // namespace metal2vulkan
