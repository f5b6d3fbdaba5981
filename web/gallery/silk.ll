; Written directly as AIR. It stands for:
;
;   float2 p = (in.uv - 0.5) * look.zoom;
;   for (int i = 1; i <= folds(); ++i)
;     p += 0.625 / i * sin(p.yx * i + look.time + i);
;   float t = 0.5 + 0.5 * sin(2 * (p.x + p.y));
;   return mix(look.shade, look.sheen, t * t)
;          + 0.375 * powr(t, 24);

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

%Look = type { <4 x float>, <4 x float>, float, float }

define <4 x float> @silk(<2 x float> %uv, ptr addrspace(2) %look) {
entry:
  %sheen.at = getelementptr %Look, ptr addrspace(2) %look, i64 0, i32 1
  %zoom.at = getelementptr %Look, ptr addrspace(2) %look, i64 0, i32 2
  %time.at = getelementptr %Look, ptr addrspace(2) %look, i64 0, i32 3
  %zoom = load float, ptr addrspace(2) %zoom.at
  %time = load float, ptr addrspace(2) %time.at
  %folds = call i32 @folds()
  %centred = fsub fast <2 x float> %uv, splat (float 0.5)
  %zooms = call <2 x float> @splat2(float %zoom)
  %start = fmul fast <2 x float> %centred, %zooms
  br label %fold

fold:
  %i = phi i32 [ 1, %entry ], [ %i.next, %fold ]
  %p = phi <2 x float> [ %start, %entry ], [ %p.next, %fold ]
  %n = call float @air.convert.f.f32.s.i32(i32 %i)
  %ns = call <2 x float> @splat2(float %n)
  %phase = fadd fast float %time, %n
  %phases = call <2 x float> @splat2(float %phase)
  %yx = shufflevector <2 x float> %p, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  %turns = fmul fast <2 x float> %yx, %ns
  %angle = fadd fast <2 x float> %turns, %phases
  %wave = call <2 x float> @air.fast_sin.v2f32(<2 x float> %angle)
  %reach = fdiv fast <2 x float> splat (float 0.625), %ns
  %push = fmul fast <2 x float> %wave, %reach
  %p.next = fadd fast <2 x float> %p, %push
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i, %folds
  br i1 %more, label %fold, label %light

light:
  %across = call float @air.dot.v2f32(<2 x float> %p.next, <2 x float> splat (float 2.0))
  %ridge = call float @air.fast_sin.f32(float %across)
  %half = fmul fast float %ridge, 0.5
  %t = fadd fast float %half, 0.5
  %square = fmul fast float %t, %t
  %squares = call <4 x float> @splat4(float %square)
  %shade = load <4 x float>, ptr addrspace(2) %look
  %sheen = load <4 x float>, ptr addrspace(2) %sheen.at
  %cloth = call <4 x float> @air.mix.v4f32(<4 x float> %shade, <4 x float> %sheen, <4 x float> %squares)
  %peak = call float @air.fast_powr.f32(float %t, float 24.0)
  %glint = fmul fast float %peak, 0.375
  %glints = call <4 x float> @splat4(float %glint)
  %color = fadd fast <4 x float> %cloth, %glints
  ret <4 x float> %color
}

; constant int FOLDS [[function_constant(0)]];
; folds() gives it, or 6 if it is not defined.
@_Z5FOLDS.MTL_FC_INIT_0_i = internal addrspace(2) externally_initialized constant i32 undef, section "air.fc_initializer"

define internal i32 @folds() {
  %defined = call i1 @air.is_function_constant_defined(ptr addrspace(2) @_Z5FOLDS.MTL_FC_INIT_0_i)
  %given = load i32, ptr addrspace(2) @_Z5FOLDS.MTL_FC_INIT_0_i
  %folds = select i1 %defined, i32 %given, i32 6
  ret i32 %folds
}

define internal <2 x float> @splat2(float %x) {
  %one = insertelement <2 x float> poison, float %x, i64 0
  %all = shufflevector <2 x float> %one, <2 x float> poison, <2 x i32> zeroinitializer
  ret <2 x float> %all
}

define internal <4 x float> @splat4(float %x) {
  %one = insertelement <4 x float> poison, float %x, i64 0
  %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  ret <4 x float> %all
}

declare i1 @air.is_function_constant_defined(ptr addrspace(2))
declare float @air.convert.f.f32.s.i32(i32)
declare float @air.dot.v2f32(<2 x float>, <2 x float>)
declare float @air.fast_powr.f32(float, float)
declare float @air.fast_sin.f32(float)
declare <2 x float> @air.fast_sin.v2f32(<2 x float>)
declare <4 x float> @air.mix.v4f32(<4 x float>, <4 x float>, <4 x float>)

!air.fragment = !{!0}
!0 = !{ptr @silk, !{!1}, !{!2, !3}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!2 = !{i32 0, !"air.fragment_input", !"generated(2uvDv2_f)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!3 = !{i32 1, !"air.buffer", !"air.buffer_size", i32 48, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !4, !"air.arg_type_size", i32 48, !"air.arg_type_align_size", i32 16, !"air.arg_type_name", !"Look", !"air.arg_name", !"look"}
!4 = !{i32 0, i32 16, i32 0, !"float4", !"shade", i32 16, i32 16, i32 0, !"float4", !"sheen", i32 32, i32 4, i32 0, !"float", !"zoom", i32 36, i32 4, i32 0, !"float", !"time"}

!air.function_constants = !{!5}
!5 = !{ptr addrspace(2) @_Z5FOLDS.MTL_FC_INIT_0_i, !"int", !"FOLDS", i32 0, i1 false}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
