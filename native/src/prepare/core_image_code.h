#pragma once

#include <string_view>

namespace metal2vulkan::prepare {

/// Core Image's library, which kernels leave external. It follows `kEffectCode`, and has each
/// function once, as `ci.NAME` on floats. One of a sampler takes the image and the pixel's centre.
constexpr std::string_view kCoreImageCode = R"(
@linear = addrspace(2) constant i64 u0x007BFF0000080A00
; Its layout is private to Core Image, so code that reads it is refused.
@"coreimage::sampler's matrix" = external addrspace(2) constant [16 x float]

declare { <4 x float>, i8 } @air.gather_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2),
    <2 x float>, i1, <2 x i32>, i32, i32)
declare <4 x float> @air.fast_pow.v4f32(<4 x float>, <4 x float>)
declare <4 x float> @air.fast_fabs.v4f32(<4 x float>)
declare <4 x float> @llvm.copysign.v4f32(<4 x float>, <4 x float>)
declare float @air.fast_sin.f32(float)
declare float @air.fast_cos.f32(float)

define <4 x float> @ci.sample(ptr addrspace(1) %image, <2 x float> %here, <2 x float> %place) {
  %color = call <4 x float> @sampleWith(ptr addrspace(1) %image, ptr addrspace(2) @linear,
                                        <2 x float> %place)
  ret <4 x float> %color
}
; Core Image starts at the texel with the least x and y, and Metal ends there.
define <4 x float> @ci.gather(ptr addrspace(1) %image, <2 x float> %here, <2 x float> %place,
                              i32 %channel) {
  %pair = call { <4 x float>, i8 } @air.gather_texture_2d.v4f32(ptr addrspace(1) %image,
      ptr addrspace(2) @linear, <2 x float> %place, i1 false, <2 x i32> zeroinitializer,
      i32 %channel, i32 0)
  %texels = extractvalue { <4 x float>, i8 } %pair, 0
  %turned = shufflevector <4 x float> %texels, <4 x float> poison,
                          <4 x i32> <i32 3, i32 2, i32 1, i32 0>
  ret <4 x float> %turned
}
define <2 x float> @ci.transform(ptr addrspace(1) %image, <2 x float> %here, <2 x float> %pixel) {
  %size = call <2 x float> @size(ptr addrspace(1) %image)
  %place = fdiv <2 x float> %pixel, %size
  ret <2 x float> %place
}
define <2 x float> @ci.coord(ptr addrspace(1) %image, <2 x float> %here) {
  %size = call <2 x float> @size(ptr addrspace(1) %image)
  %place = fdiv <2 x float> %here, %size
  ret <2 x float> %place
}
define <2 x float> @ci.origin(ptr addrspace(1) %image, <2 x float> %here) {
  ret <2 x float> zeroinitializer
}
define <2 x float> @ci.size(ptr addrspace(1) %image, <2 x float> %here) {
  %size = call <2 x float> @size(ptr addrspace(1) %image)
  ret <2 x float> %size
}
define <4 x float> @ci.extent(ptr addrspace(1) %image, <2 x float> %here) {
  %size = call <2 x float> @size(ptr addrspace(1) %image)
  %extent = shufflevector <2 x float> zeroinitializer, <2 x float> %size,
                          <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  ret <4 x float> %extent
}

define <4 x float> @ci.premultiply(<4 x float> %color) {
  %alpha = shufflevector <4 x float> %color, <4 x float> splat (float 1.0),
                         <4 x i32> <i32 3, i32 3, i32 3, i32 4>
  %result = fmul <4 x float> %color, %alpha
  ret <4 x float> %result
}
define <4 x float> @ci.unpremultiply(<4 x float> %color) {
  %alpha = shufflevector <4 x float> %color, <4 x float> splat (float 1.0),
                         <4 x i32> <i32 3, i32 3, i32 3, i32 4>
  %quotient = fdiv <4 x float> %color, %alpha
  %isClear = fcmp oeq <4 x float> %alpha, zeroinitializer
  %result = select <4 x i1> %isClear, <4 x float> %color, <4 x float> %quotient
  ret <4 x float> %result
}
; The colour with these magnitudes, the signs and the alpha of %straight, and premultiplied.
define <4 x float> @recolored(<4 x float> %straight, <4 x float> %magnitudes) {
  %signed = call <4 x float> @llvm.copysign.v4f32(<4 x float> %magnitudes, <4 x float> %straight)
  %color = shufflevector <4 x float> %signed, <4 x float> %straight,
                         <4 x i32> <i32 0, i32 1, i32 2, i32 7>
  %result = call <4 x float> @ci.premultiply(<4 x float> %color)
  ret <4 x float> %result
}
define <4 x float> @ci.srgb_to_linear(<4 x float> %color) {
  %straight = call <4 x float> @ci.unpremultiply(<4 x float> %color)
  %x = call <4 x float> @air.fast_fabs.v4f32(<4 x float> %straight)
  %line = fdiv <4 x float> %x, splat (float 0x4029D70A40000000) ; 12.92
  %raised = fadd <4 x float> %x, splat (float 0x3FAC28F5C0000000) ; 0.055
  %base = fdiv <4 x float> %raised, splat (float 0x3FF0E147A0000000) ; 1.055
  %curve = call <4 x float> @air.fast_pow.v4f32(<4 x float> %base,
      <4 x float> splat (float 0x4003333340000000)) ; 2.4
  %isDark = fcmp olt <4 x float> %x, splat (float 0x3FA4B5DCC0000000) ; 0.04045
  %y = select <4 x i1> %isDark, <4 x float> %line, <4 x float> %curve
  %result = call <4 x float> @recolored(<4 x float> %straight, <4 x float> %y)
  ret <4 x float> %result
}
define <4 x float> @ci.linear_to_srgb(<4 x float> %color) {
  %straight = call <4 x float> @ci.unpremultiply(<4 x float> %color)
  %x = call <4 x float> @air.fast_fabs.v4f32(<4 x float> %straight)
  %line = fmul <4 x float> %x, splat (float 0x4029D70A40000000) ; 12.92
  %power = call <4 x float> @air.fast_pow.v4f32(<4 x float> %x,
      <4 x float> splat (float 0x3FDAAAAAA0000000)) ; 1 / 2.4
  %raised = fmul <4 x float> %power, splat (float 0x3FF0E147A0000000) ; 1.055
  %curve = fsub <4 x float> %raised, splat (float 0x3FAC28F5C0000000) ; 0.055
  %isDark = fcmp olt <4 x float> %x, splat (float 0x3F69A5C380000000) ; 0.0031308
  %y = select <4 x i1> %isDark, <4 x float> %line, <4 x float> %curve
  %result = call <4 x float> @recolored(<4 x float> %straight, <4 x float> %y)
  ret <4 x float> %result
}

define <4 x float> @ci.compare(<4 x float> %x, <4 x float> %below, <4 x float> %otherwise) {
  %isBelow = fcmp olt <4 x float> %x, zeroinitializer
  %result = select <4 x i1> %isBelow, <4 x float> %below, <4 x float> %otherwise
  ret <4 x float> %result
}
define <2 x float> @ci.sincos(float %angle) {
  %sine = call float @air.fast_sin.f32(float %angle)
  %cosine = call float @air.fast_cos.f32(float %angle)
  %first = insertelement <2 x float> poison, float %sine, i32 0
  %both = insertelement <2 x float> %first, float %cosine, i32 1
  ret <2 x float> %both
}
define <2 x float> @ci.cossin(float %angle) {
  %both = call <2 x float> @ci.sincos(float %angle)
  %swapped = shufflevector <2 x float> %both, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x float> %swapped
}
)";

} // namespace metal2vulkan::prepare
