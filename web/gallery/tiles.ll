; Written directly as AIR. It stands for:
;
;   // array<texture2d<float>, 4> pictures
;   float2 place = in.uv * tiles;
;   uint2 tile = uint2(place);
;   return pictures[(tile.x + 2 * tile.y) % 4]
;       .sample(lookup, fract(place), level(0));
;
; SPIR-V indexes an array of descriptors. WGSL has
; none, so there it becomes a switch.

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

%Texture = type { ptr addrspace(1) }

define <4 x float> @tiles(<2 x float> %uv, ptr %pictures, ptr addrspace(2) %lookup, ptr addrspace(2) %tiles) {
  %count = load i32, ptr addrspace(2) %tiles
  %scale = call float @air.convert.f.f32.u.i32(i32 %count)
  %one = insertelement <2 x float> poison, float %scale, i64 0
  %scales = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  %place = fmul fast <2 x float> %uv, %scales
  %tile = call <2 x i32> @air.convert.u.v2i32.f.v2f32(<2 x float> %place)
  %column = extractelement <2 x i32> %tile, i64 0
  %row = extractelement <2 x i32> %tile, i64 1
  %rows = shl i32 %row, 1
  %number = add i32 %column, %rows
  %index = and i32 %number, 3
  %picture.at = getelementptr inbounds [4 x %Texture], ptr %pictures, i32 0, i32 %index, i32 0
  %picture = load ptr addrspace(1), ptr %picture.at
  %within = call <2 x float> @air.fast_fract.v2f32(<2 x float> %place)
  %sample = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %picture, ptr addrspace(2) %lookup, <2 x float> %within, i1 true, <2 x i32> zeroinitializer, i1 true, float 0.0, float 0.0, i32 0)
  %color = extractvalue { <4 x float>, i8 } %sample, 0
  ret <4 x float> %color
}

declare float @air.convert.f.f32.u.i32(i32)
declare <2 x i32> @air.convert.u.v2i32.f.v2f32(<2 x float>)
declare <2 x float> @air.fast_fract.v2f32(<2 x float>)
declare { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, float, i32)

!air.fragment = !{!0}
!0 = !{ptr @tiles, !{!1}, !{!2, !3, !4, !5}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!2 = !{i32 0, !"air.fragment_input", !"generated(2uvDv2_f)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!3 = !{i32 1, !"air.texture", !"air.location_index", i32 0, i32 4, !"air.sample", !"air.arg_type_name", !"array<texture2d<float, sample>, 4>", !"air.arg_name", !"pictures"}
!4 = !{i32 2, !"air.sampler", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"sampler", !"air.arg_name", !"lookup"}
!5 = !{i32 3, !"air.buffer", !"air.buffer_size", i32 4, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"uint", !"air.arg_name", !"tiles"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
