; Shades by depth, for a vertex function that no fragment function of its library fits.

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

define <4 x float> @plain(<4 x float> %position) {
  %depth = shufflevector <4 x float> %position, <4 x float> poison, <4 x i32> splat (i32 2)
  %dimming = fmul fast <4 x float> %depth, <float 0.75, float 0.75, float 0.5, float 0.0>
  %color = fsub fast <4 x float> splat (float 1.0), %dimming
  ret <4 x float> %color
}

!air.fragment = !{!0}
!0 = !{ptr @plain, !{!1}, !{!2}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!2 = !{i32 0, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
