; Written directly as AIR. It stands for:
;
;   // mesh_vertex
;   return {camera.modelViewProjection * float4(position, 1),
;           (camera.modelView * float4(normal, 0)).xyz};
;
;   // mesh_fragment
;   float3 n = normalize(in.normal);
;   float3 l = normalize(material.lightDirection);
;   float3 h = normalize(l + float3(0, 0, 1));
;   return material.color * (0.125 + saturate(dot(n, l)))
;          + 0.5 * powr(saturate(dot(n, h)), material.shininess);

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

%Camera = type { [4 x <4 x float>], [4 x <4 x float>] }
%Material = type { <4 x float>, <3 x float>, float }

define <4 x float> @mesh_fragment(<3 x float> %normal, ptr addrspace(2) %material) {
  %light.at = getelementptr %Material, ptr addrspace(2) %material, i64 0, i32 1
  %shininess.at = getelementptr %Material, ptr addrspace(2) %material, i64 0, i32 2
  %color = load <4 x float>, ptr addrspace(2) %material
  %light = load <3 x float>, ptr addrspace(2) %light.at
  %shininess = load float, ptr addrspace(2) %shininess.at
  %n = call <3 x float> @normalize(<3 x float> %normal)
  %l = call <3 x float> @normalize(<3 x float> %light)
  %between = fadd fast <3 x float> %l, <float 0.0, float 0.0, float 1.0>
  %h = call <3 x float> @normalize(<3 x float> %between)
  %facing = call float @air.dot.v3f32(<3 x float> %n, <3 x float> %l)
  %diffuse = call float @air.fast_saturate.f32(float %facing)
  %lit = fadd fast float %diffuse, 0.125
  %lits = call <4 x float> @splat4(float %lit)
  %matte = fmul fast <4 x float> %color, %lits
  %mirror = call float @air.dot.v3f32(<3 x float> %n, <3 x float> %h)
  %aligned = call float @air.fast_saturate.f32(float %mirror)
  %peak = call float @air.fast_powr.f32(float %aligned, float %shininess)
  %gloss = fmul fast float %peak, 0.5
  %glosses = call <4 x float> @splat4(float %gloss)
  %result = fadd fast <4 x float> %matte, %glosses
  ret <4 x float> %result
}

define <{ <4 x float>, <3 x float> }> @mesh_vertex(<3 x float> %position, <3 x float> %normal, ptr addrspace(2) %camera) {
  %point = shufflevector <3 x float> %position, <3 x float> splat (float 1.0), <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %clip = call <4 x float> @transform(ptr addrspace(2) %camera, <4 x float> %point)
  %direction = shufflevector <3 x float> %normal, <3 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %modelView = getelementptr %Camera, ptr addrspace(2) %camera, i64 0, i32 1
  %turned = call <4 x float> @transform(ptr addrspace(2) %modelView, <4 x float> %direction)
  %xyz = shufflevector <4 x float> %turned, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %partial = insertvalue <{ <4 x float>, <3 x float> }> undef, <4 x float> %clip, 0
  %varyings = insertvalue <{ <4 x float>, <3 x float> }> %partial, <3 x float> %xyz, 1
  ret <{ <4 x float>, <3 x float> }> %varyings
}

define internal <4 x float> @transform(ptr addrspace(2) %matrix, <4 x float> %v) {
  %x = call <4 x float> @column(ptr addrspace(2) %matrix, <4 x float> %v, i64 0)
  %y = call <4 x float> @column(ptr addrspace(2) %matrix, <4 x float> %v, i64 1)
  %z = call <4 x float> @column(ptr addrspace(2) %matrix, <4 x float> %v, i64 2)
  %w = call <4 x float> @column(ptr addrspace(2) %matrix, <4 x float> %v, i64 3)
  %xy = fadd fast <4 x float> %x, %y
  %zw = fadd fast <4 x float> %z, %w
  %sum = fadd fast <4 x float> %xy, %zw
  ret <4 x float> %sum
}

; matrix[i] * v[i]
define internal <4 x float> @column(ptr addrspace(2) %matrix, <4 x float> %v, i64 %i) {
  %column.at = getelementptr <4 x float>, ptr addrspace(2) %matrix, i64 %i
  %column = load <4 x float>, ptr addrspace(2) %column.at
  %lane = extractelement <4 x float> %v, i64 %i
  %lanes = call <4 x float> @splat4(float %lane)
  %product = fmul fast <4 x float> %column, %lanes
  ret <4 x float> %product
}

define internal <3 x float> @normalize(<3 x float> %v) {
  %square = call float @air.dot.v3f32(<3 x float> %v, <3 x float> %v)
  %scale = call float @air.fast_rsqrt.f32(float %square)
  %one = insertelement <3 x float> poison, float %scale, i64 0
  %scales = shufflevector <3 x float> %one, <3 x float> poison, <3 x i32> zeroinitializer
  %unit = fmul fast <3 x float> %v, %scales
  ret <3 x float> %unit
}

define internal <4 x float> @splat4(float %x) {
  %one = insertelement <4 x float> poison, float %x, i64 0
  %all = shufflevector <4 x float> %one, <4 x float> poison, <4 x i32> zeroinitializer
  ret <4 x float> %all
}

declare float @air.dot.v3f32(<3 x float>, <3 x float>)
declare float @air.fast_powr.f32(float, float)
declare float @air.fast_rsqrt.f32(float)
declare float @air.fast_saturate.f32(float)

!air.vertex = !{!0}
!0 = !{ptr @mesh_vertex, !{!1, !2}, !{!3, !4, !5}}
!1 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!2 = !{!"air.vertex_output", !"generated(6normalDv3_f)", !"air.arg_type_name", !"float3", !"air.arg_name", !"normal"}
!3 = !{i32 0, !"air.vertex_input", !"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float3", !"air.arg_name", !"position"}
!4 = !{i32 1, !"air.vertex_input", !"air.location_index", i32 1, i32 1, !"air.arg_type_name", !"float3", !"air.arg_name", !"normal"}
!5 = !{i32 2, !"air.buffer", !"air.buffer_size", i32 128, !"air.location_index", i32 1, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !6, !"air.arg_type_size", i32 128, !"air.arg_type_align_size", i32 16, !"air.arg_type_name", !"Camera", !"air.arg_name", !"camera"}
!6 = !{i32 0, i32 64, i32 0, !"float4x4", !"modelViewProjection", i32 64, i32 64, i32 0, !"float4x4", !"modelView"}

!air.fragment = !{!10}
!10 = !{ptr @mesh_fragment, !{!11}, !{!12, !13}}
!11 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float4"}
!12 = !{i32 0, !"air.fragment_input", !"generated(6normalDv3_f)", !"air.center", !"air.perspective", !"air.arg_type_name", !"float3", !"air.arg_name", !"normal"}
!13 = !{i32 1, !"air.buffer", !"air.buffer_size", i32 48, !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 2, !"air.struct_type_info", !14, !"air.arg_type_size", i32 48, !"air.arg_type_align_size", i32 16, !"air.arg_type_name", !"Material", !"air.arg_name", !"material"}
!14 = !{i32 0, i32 16, i32 0, !"float4", !"color", i32 16, i32 16, i32 0, !"float3", !"lightDirection", i32 32, i32 4, i32 0, !"float", !"shininess"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
