#include "harness/gpu.h"

#include "pipelines.h"

namespace metal2vulkan::harness {

Gpu::Gpu() : instance_(std::make_unique<Instance>()) { instance_->open(); }

Gpu::~Gpu() = default;

DeviceInfo Gpu::info() const { return instance_->info(); }

void Gpu::run(const Dispatch& dispatch, Resources& resources) {
  runDispatch(*instance_, dispatch, resources);
}

void Gpu::run(const Draw& draw, Resources& resources) { runDraw(*instance_, draw, resources); }

void Gpu::compile(const Dispatch& dispatch) { compileDispatch(*instance_, dispatch); }

void Gpu::compile(const Draw& draw, const Resources& resources) {
  compileDraw(*instance_, draw, resources);
}

} // namespace metal2vulkan::harness
