; A vertex and a fragment function, written directly as AIR. They stand for:
;
;   struct Corner { float2 position [[attribute(0)]]; float2 uv [[attribute(1)]]; };
;   struct Placement { float2 scale; float2 offset; };
;   struct Varyings { float4 position [[position]]; float2 uv; };
;
;   vertex Varyings sprite_vertex(Corner corner [[stage_in]],
;                                 constant Placement& placement [[buffer(1)]]) {
;     return {float4(corner.position * placement.scale + placement.offset, 0, 1), corner.uv};
;   }
;
;   fragment float4 sprite_fragment(Varyings in [[stage_in]],
;                                   texture2d<float> image [[texture(0)]],
;                                   constant float4& tint [[buffer(0)]]) {
;     constexpr sampler tiled(filter::linear, address::repeat);
;     return image.sample(tiled, in.uv) * tint;
;   }

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

%struct.Placement = type { <2 x float>, <2 x float> }

; The sampler's state, packed into one word.
@__air_sampler_state = internal addrspace(2) constant i64 -9188470239253755246, align 8

define <{ <4 x float>, <2 x float> }> @sprite_vertex(<2 x float> %position, <2 x float> %uv, ptr addrspace(2) %placement) {
  %scale = load <2 x float>, ptr addrspace(2) %placement, align 8
  %offset.address = getelementptr inbounds %struct.Placement, ptr addrspace(2) %placement, i64 0, i32 1
  %offset = load <2 x float>, ptr addrspace(2) %offset.address, align 8
  %scaled = fmul fast <2 x float> %position, %scale
  %placed = fadd fast <2 x float> %scaled, %offset
  %clip = shufflevector <2 x float> %placed, <2 x float> <float 0.0, float 1.0>, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %partial = insertvalue <{ <4 x float>, <2 x float> }> undef, <4 x float> %clip, 0
  %varyings = insertvalue <{ <4 x float>, <2 x float> }> %partial, <2 x float> %uv, 1
  ret <{ <4 x float>, <2 x float> }> %varyings
}

define <4 x float> @sprite_fragment(<4 x float> %position, <2 x float> %uv, ptr addrspace(1) %image, ptr addrspace(2) %tint) convergent {
  %sample = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %image, ptr addrspace(2) @__air_sampler_state, <2 x float> %uv, i1 true, <2 x i32> zeroinitializer, i1 false, float 0.0, float 0.0, i32 0)
  %texel = extractvalue { <4 x float>, i8 } %sample, 0
  %tint.value = load <4 x float>, ptr addrspace(2) %tint, align 16
  %color = fmul fast <4 x float> %texel, %tint.value
  ret <4 x float> %color
}

declare { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1), ptr addrspace(2), <2 x float>, i1, <2 x i32>, i1, float, float, i32) convergent nounwind

!air.vertex = !{!0}
!air.fragment = !{!9}
!air.sampler_states = !{!17}
!air.compile_options = !{!18}
!air.version = !{!19}
!air.language_version = !{!20}

!0 = !{ptr @sprite_vertex, !1, !4}
!1 = !{!2, !3}
!2 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!3 = !{!"air.vertex_output", !"generated(2uvDv2_f)", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!4 = !{!5, !6, !7}
!5 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float2", !"air.arg_name", !"position"}
!6 = !{i32 1, !"air.vertex_input", !"air.location_index", i32 1, i32 1, !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!7 = !{i32 2, !"air.buffer", !"air.buffer_size", i32 16, !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !8, !"air.arg_type_size", i32 16, !"air.arg_type_align_size", i32 8, !"air.arg_type_name", !"Placement", !"air.arg_name", !"placement"}
!8 = !{i32 0, i32 8, i32 0, !"float2", !"scale", i32 8, i32 8, i32 0, !"float2", !"offset"}

!9 = !{ptr @sprite_fragment, !10, !12}
!10 = !{!11}
!11 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!12 = !{!13, !14, !15, !16}
!13 = !{i32 0, !"air.position", !"air.center", !"air.no_perspective", !"air.arg_type_name", !"float4", !"air.arg_name", !"position", !"air.arg_unused"}
!14 = !{i32 1, !"air.fragment_input", !"generated(2uvDv2_f)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float2", !"air.arg_name", !"uv"}
!15 = !{i32 2, !"air.texture", !"air.location_index", i32 0, i32 1, !"air.sample", !"air.arg_type_name", !"texture2d<float, sample>", !"air.arg_name", !"image"}
!16 = !{i32 3, !"air.buffer", !"air.buffer_size", i32 16, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.arg_type_size", i32 16, !"air.arg_type_align_size", i32 16, !"air.arg_type_name", !"float4", !"air.arg_name", !"tint"}

!17 = !{!"air.sampler_state", ptr addrspace(2) @__air_sampler_state}
!18 = !{!"air.compile.fast_math_enable"}
!19 = !{i32 2, i32 6, i32 0}
!20 = !{!"Metal", i32 3, i32 1, i32 0}
