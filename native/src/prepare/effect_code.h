#pragma once

#include <string_view>

namespace metal2vulkan::prepare {

/// What the wrapper of an effect calls. Every sampler is transparent outside its image.
constexpr std::string_view kEffectCode = R"(
@nearestPixel = internal addrspace(2) constant i64 u0x007BFF0000088000
@linearPixel = internal addrspace(2) constant i64 u0x007BFF0000088A00

declare { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2),
    <2 x float>, i1, <2 x i32>, i1, float, float, i32)
declare i32 @air.get_width_texture_2d(ptr addrspace(1), i32)
declare i32 @air.get_height_texture_2d(ptr addrspace(1), i32)

define <4 x float> @sampleWith(ptr addrspace(1) %image, ptr addrspace(2) %how, <2 x float> %place) {
  %pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %image,
      ptr addrspace(2) %how, <2 x float> %place, i1 false, <2 x i32> zeroinitializer, i1 true,
      float 0.0, float 0.0, i32 0)
  %color = extractvalue { <4 x float>, i8 } %pair, 0
  ret <4 x float> %color
}
define <4 x float> @colorAt(ptr addrspace(1) %image, <2 x float> %pixel) {
  %color = call <4 x float> @sampleWith(ptr addrspace(1) %image, ptr addrspace(2) @nearestPixel,
                                    <2 x float> %pixel)
  ret <4 x float> %color
}
define <4 x float> @colorNear(ptr addrspace(1) %image, <2 x float> %pixel) {
  %color = call <4 x float> @sampleWith(ptr addrspace(1) %image, ptr addrspace(2) @linearPixel,
                                    <2 x float> %pixel)
  ret <4 x float> %color
}
define <2 x float> @size(ptr addrspace(1) %image) {
  %width = call i32 @air.get_width_texture_2d(ptr addrspace(1) %image, i32 0)
  %height = call i32 @air.get_height_texture_2d(ptr addrspace(1) %image, i32 0)
  %v0 = insertelement <2 x i32> poison, i32 %width, i32 0
  %v1 = insertelement <2 x i32> %v0, i32 %height, i32 1
  %size = uitofp <2 x i32> %v1 to <2 x float>
  ret <2 x float> %size
}

; SwiftUI::Layer samples at clamp(x * info[0] + y * info[1] + info[2], info[3], info[4]).
define [5 x <2 x float>] @layerInfo(ptr addrspace(1) %image, <2 x float> %scale) {
  %size = call <2 x float> @size(ptr addrspace(1) %image)
  %step = fdiv <2 x float> %scale, %size
  %x = insertelement <2 x float> %step, float 0.0, i32 1
  %y = insertelement <2 x float> %step, float 0.0, i32 0
  %v0 = insertvalue [5 x <2 x float>] zeroinitializer, <2 x float> %x, 0
  %v1 = insertvalue [5 x <2 x float>] %v0, <2 x float> %y, 1
  %v2 = insertvalue [5 x <2 x float>] %v1, <2 x float> splat (float 1.0), 4
  ret [5 x <2 x float>] %v2
}
)";

} // namespace metal2vulkan::prepare
