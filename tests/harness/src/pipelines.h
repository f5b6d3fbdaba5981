#pragma once

#include "instance.h"

namespace metal2vulkan::harness {

void compileDispatch(Instance& instance, const Dispatch& dispatch);
void runDispatch(Instance& instance, const Dispatch& dispatch, Resources& resources);

void compileDraw(Instance& instance, const Draw& draw, const Resources& resources);
void runDraw(Instance& instance, const Draw& draw, Resources& resources);

} // namespace metal2vulkan::harness
