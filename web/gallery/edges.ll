; Written directly as AIR. It stands for:
;
;   float4 dx = texel(at, {1, 0}) - texel(at, {-1, 0});
;   float4 dy = texel(at, {0, 1}) - texel(at, {0, -1});
;   float4 edges = 4 * sqrt(dx * dx + dy * dy);
;   float4 color = mix(texel(at, 0), edges, amount);
;   target.write(float4(color.rgb, 1), at);
;
; Drop a picture of your own on the texture `source`.

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

define void @edges(ptr addrspace(1) %source, ptr addrspace(1) %target, ptr addrspace(2) %amount, <2 x i32> %at) {
  %here = call <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> zeroinitializer)
  %right = call <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> <i32 1, i32 0>)
  %left = call <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> <i32 -1, i32 0>)
  %below = call <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> <i32 0, i32 1>)
  %above = call <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> <i32 0, i32 -1>)
  %dx = fsub fast <4 x float> %right, %left
  %dy = fsub fast <4 x float> %below, %above
  %dx2 = fmul fast <4 x float> %dx, %dx
  %dy2 = fmul fast <4 x float> %dy, %dy
  %square = fadd fast <4 x float> %dx2, %dy2
  %slope = call <4 x float> @air.fast_sqrt.v4f32(<4 x float> %square)
  %edges = fmul fast <4 x float> %slope, splat (float 4.0)
  %share = load float, ptr addrspace(2) %amount
  %one = insertelement <4 x float> poison, float %share, i64 0
  %shares = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  %color = call <4 x float> @air.mix.v4f32(<4 x float> %here, <4 x float> %edges, <4 x float> %shares)
  %opaque = insertelement <4 x float> %color, float 1.0, i64 3
  call void @air.write_texture_2d.v4f32(ptr addrspace(1) %target, <2 x i32> %at, <4 x float> %opaque, i32 0, i32 2)
  ret void
}

; source.read(clamp(at + step, 0, size - 1))
define internal <4 x float> @texel(ptr addrspace(1) %source, <2 x i32> %at, <2 x i32> %step) {
  %width = call i32 @air.get_width_texture_2d(ptr addrspace(1) %source, i32 0)
  %height = call i32 @air.get_height_texture_2d(ptr addrspace(1) %source, i32 0)
  %wide = insertelement <2 x i32> poison, i32 %width, i64 0
  %size = insertelement <2 x i32> %wide, i32 %height, i64 1
  %last = sub <2 x i32> %size, splat (i32 1)
  %moved = add <2 x i32> %at, %step
  %inside = call <2 x i32> @air.clamp.s.v2i32(<2 x i32> %moved, <2 x i32> zeroinitializer, <2 x i32> %last)
  %read = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %source, <2 x i32> %inside, i32 0, i32 1)
  %texel = extractvalue { <4 x float>, i8 } %read, 0
  ret <4 x float> %texel
}

declare <2 x i32> @air.clamp.s.v2i32(<2 x i32>, <2 x i32>, <2 x i32>)
declare <4 x float> @air.fast_sqrt.v4f32(<4 x float>)
declare i32 @air.get_height_texture_2d(ptr addrspace(1), i32)
declare i32 @air.get_width_texture_2d(ptr addrspace(1), i32)
declare <4 x float> @air.mix.v4f32(<4 x float>, <4 x float>, <4 x float>)
declare { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, i32, i32)
declare void @air.write_texture_2d.v4f32(ptr addrspace(1), <2 x i32>, <4 x float>, i32, i32)

!air.kernel = !{!0}
!0 = !{ptr @edges, !{}, !{!1, !2, !3, !4}}
!1 = !{i32 0, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_type_name", !"texture2d<float, read>", !"air.arg_name", !"source"}
!2 = !{i32 1, !"air.texture", !"air.location_index", i32 1, i32 1, !"air.write", !"air.arg_type_name", !"texture2d<float, write>", !"air.arg_name", !"target"}
!3 = !{i32 2, !"air.buffer", !"air.buffer_size", i32 4, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"amount"}
!4 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint2", !"air.arg_name", !"at"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
