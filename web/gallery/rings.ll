; Written directly as AIR. It stands for a
; [[stitchable]] function of .distortionEffect:
;
;   float2 away = position - center;
;   float far = length(away);
;   float wave = sin(far / spacing - 4 * time);
;   float fade = saturate(1 - far / center.x);
;   return position + away / (far + spacing)
;          * amplitude * wave * fade;
;
; The translator wraps it in a fragment function,
; which samples the view at the result.

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

define <2 x float> @rings(<2 x float> %position, <2 x float> %center, float %time, float %amplitude, float %spacing) {
  %away = fsub fast <2 x float> %position, %center
  %square = call float @air.dot.v2f32(<2 x float> %away, <2 x float> %away)
  %far = call float @air.fast_sqrt.f32(float %square)
  %turns = fdiv fast float %far, %spacing
  %phase = fmul fast float %time, 4.0
  %angle = fsub fast float %turns, %phase
  %wave = call float @air.fast_sin.f32(float %angle)
  %reach = extractelement <2 x float> %center, i64 0
  %gone = fdiv fast float %far, %reach
  %left = fsub fast float 1.0, %gone
  %fade = call float @air.fast_saturate.f32(float %left)
  %height = fmul fast float %amplitude, %fade
  %swing = fmul fast float %height, %wave
  %soft = fadd fast float %far, %spacing
  %share = fdiv fast float %swing, %soft
  %one = insertelement <2 x float> poison, float %share, i64 0
  %shares = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  %push = fmul fast <2 x float> %away, %shares
  %moved = fadd fast <2 x float> %position, %push
  ret <2 x float> %moved
}

declare float @air.dot.v2f32(<2 x float>, <2 x float>)
declare float @air.fast_sqrt.f32(float)
declare float @air.fast_saturate.f32(float)
declare float @air.fast_sin.f32(float)

!air.visible = !{!0}
!0 = !{ptr @rings, !{!1}, !{!2, !3, !4, !5, !6}, !"air.stitching_info"}
!1 = !{!"air.visible_output", !"air.arg_type_name", !"float2"}
!2 = !{i32 0, !"air.visible_input", !"air.arg_type_name", !"float2", !"air.arg_name", !"position"}
!3 = !{i32 1, !"air.visible_input", !"air.arg_type_name", !"float2", !"air.arg_name", !"center"}
!4 = !{i32 2, !"air.visible_input", !"air.arg_type_name", !"float", !"air.arg_name", !"time"}
!5 = !{i32 3, !"air.visible_input", !"air.arg_type_name", !"float", !"air.arg_name", !"amplitude"}
!6 = !{i32 4, !"air.visible_input", !"air.arg_type_name", !"float", !"air.arg_name", !"spacing"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
