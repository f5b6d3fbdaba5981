#pragma once

#include <string_view>

namespace metal2vulkan::prepare {

/// `traverse` does what `air.intersect` does, with the steps of ir/ray_query.h. Each `input.ROLE`
/// gives an intersection function's argument, and intersector.cpp adds the body of `test`.
/// docs/ray-tracing.md has the layouts of the scene's buffer and of the table.
constexpr std::string_view kTraversalCode = R"(
; scene, table, payload, min, max, whether the front is counter-clockwise
%Ray = type { ptr addrspace(1), ptr addrspace(1), ptr, float, float, i1 }
%Geometry = type { ptr addrspace(1), i32, i32, i32, i32 }
%Scene = type { <2 x i32>, [0 x %Geometry] }
%Table = type { [32 x ptr addrspace(1)], i32, [0 x i32] }
%Hit = type { i32, float, i32, i32, ptr addrspace(1), i32, i32, <2 x float>, i1 }

; Takes twice the function's id, plus one for a box. Gives accept, continue and the distance.
declare { i1, i1, float } @test(%Ray, i32)

declare void @air.query_begin(<2 x i32>, i32, i32, <3 x float>, float, <3 x float>, float)
declare i1 @air.query_proceed()
declare void @air.query_commit.triangle()
declare void @air.query_commit.box(float)
declare void @air.query_end()
declare i32 @air.query_get.type(i1)
declare float @air.query_get.distance(i1)
declare i32 @air.query_get.instance(i1)
declare i32 @air.query_get.record(i1)
declare i32 @air.query_get.geometry(i1)
declare i32 @air.query_get.primitive(i1)
declare <2 x float> @air.query_get.barycentrics(i1)
declare i1 @air.query_get.front(i1)
declare i1 @air.query_get.opaque(i1)
declare <3 x float> @air.query_get.origin(i1)
declare <3 x float> @air.query_get.direction(i1)
declare i1 @air.all.v3i1(<3 x i1>)
declare i1 @air.any.v3i1(<3 x i1>)
declare i1 @air.any.v2i1(<2 x i1>)

define ptr addrspace(1) @geometry(%Ray %ray, i1 %committed) {
  %scene = extractvalue %Ray %ray, 0
  %first = call i32 @air.query_get.record(i1 %committed)
  %own = call i32 @air.query_get.geometry(i1 %committed)
  %index = add i32 %first, %own
  %record = getelementptr %Scene, ptr addrspace(1) %scene, i32 0, i32 1, i32 %index
  ret ptr addrspace(1) %record
}
define i32 @geometryWord(%Ray %ray, i1 %committed, i32 %offset) {
  %record = call ptr addrspace(1) @geometry(%Ray %ray, i1 %committed)
  %place = getelementptr i8, ptr addrspace(1) %record, i32 %offset
  %word = load i32, ptr addrspace(1) %place, align 4
  ret i32 %word
}
define ptr addrspace(1) @primitiveData(%Ray %ray, i1 %committed) {
  %record = call ptr addrspace(1) @geometry(%Ray %ray, i1 %committed)
  %data = load ptr addrspace(1), ptr addrspace(1) %record, align 8
  %stride = call i32 @geometryWord(%Ray %ray, i1 %committed, i32 8)
  %index = call i32 @air.query_get.primitive(i1 %committed)
  %wideStride = zext i32 %stride to i64
  %wideIndex = zext i32 %index to i64
  %offset = mul i64 %wideStride, %wideIndex
  %own = getelementptr i8, ptr addrspace(1) %data, i64 %offset
  ret ptr addrspace(1) %own
}
define i1 @isFront(%Ray %ray, i1 %committed) {
  %clockwise = call i1 @air.query_get.front(i1 %committed)
  %flipped = extractvalue %Ray %ray, 5
  %front = xor i1 %clockwise, %flipped
  ret i1 %front
}
define ptr addrspace(1) @tableBuffer(%Ray %ray, i32 %slot) {
  %table = extractvalue %Ray %ray, 1
  %place = getelementptr %Table, ptr addrspace(1) %table, i32 0, i32 0, i32 %slot
  %buffer = load ptr addrspace(1), ptr addrspace(1) %place, align 8
  ret ptr addrspace(1) %buffer
}
define i32 @functionId(%Ray %ray) {
start:
  %table = extractvalue %Ray %ray, 1
  %isNull = icmp eq ptr addrspace(1) %table, null
  br i1 %isNull, label %none, label %bounds
bounds:
  %ofGeometry = call i32 @geometryWord(%Ray %ray, i1 false, i32 12)
  %ofInstance = call i32 @geometryWord(%Ray %ray, i1 false, i32 16)
  %index = add i32 %ofGeometry, %ofInstance
  %sizePlace = getelementptr %Table, ptr addrspace(1) %table, i32 0, i32 1
  %size = load i32, ptr addrspace(1) %sizePlace, align 4
  %exists = icmp ult i32 %index, %size
  br i1 %exists, label %read, label %none
read:
  %place = getelementptr %Table, ptr addrspace(1) %table, i32 0, i32 2, i32 %index
  %id = load i32, ptr addrspace(1) %place, align 4
  ret i32 %id
none:
  ret i32 0
}

define ptr @input.payload(%Ray %ray) {
  %value = extractvalue %Ray %ray, 2
  ret ptr %value
}
define <3 x float> @input.origin(%Ray %ray) {
  %value = call <3 x float> @air.query_get.origin(i1 false)
  ret <3 x float> %value
}
define <3 x float> @input.direction(%Ray %ray) {
  %value = call <3 x float> @air.query_get.direction(i1 false)
  ret <3 x float> %value
}
define float @input.min_distance(%Ray %ray) {
  %value = extractvalue %Ray %ray, 3
  ret float %value
}
define float @input.max_distance(%Ray %ray) {
start:
  %type = call i32 @air.query_get.type(i1 true)
  %hasHit = icmp ne i32 %type, 0
  br i1 %hasHit, label %nearer, label %whole
nearer:
  %distance = call float @air.query_get.distance(i1 true)
  ret float %distance
whole:
  %max = extractvalue %Ray %ray, 4
  ret float %max
}
define float @input.distance(%Ray %ray) {
  %value = call float @air.query_get.distance(i1 false)
  ret float %value
}
define i32 @input.primitive_id(%Ray %ray) {
  %value = call i32 @air.query_get.primitive(i1 false)
  ret i32 %value
}
define i32 @input.geometry_id(%Ray %ray) {
  %value = call i32 @air.query_get.geometry(i1 false)
  ret i32 %value
}
define i32 @input.instance_id(%Ray %ray) {
  %value = call i32 @air.query_get.instance(i1 false)
  ret i32 %value
}
define i32 @input.geometry_intersection_function_table_offset(%Ray %ray) {
  %value = call i32 @geometryWord(%Ray %ray, i1 false, i32 12)
  ret i32 %value
}
define i32 @input.instance_intersection_function_table_offset(%Ray %ray) {
  %value = call i32 @geometryWord(%Ray %ray, i1 false, i32 16)
  ret i32 %value
}
define i32 @input.user_instance_id(%Ray %ray) {
  %value = call i32 @geometryWord(%Ray %ray, i1 false, i32 20)
  ret i32 %value
}
define ptr addrspace(1) @input.primitive_data(%Ray %ray) {
  %value = call ptr addrspace(1) @primitiveData(%Ray %ray, i1 false)
  ret ptr addrspace(1) %value
}
define <2 x float> @input.barycentric_coord(%Ray %ray) {
  %value = call <2 x float> @air.query_get.barycentrics(i1 false)
  ret <2 x float> %value
}
define i1 @input.front_facing(%Ray %ray) {
  %value = call i1 @isFront(%Ray %ray, i1 false)
  ret i1 %value
}
define i1 @input.opaque(%Ray %ray) {
start:
  %type = call i32 @air.query_get.type(i1 false)
  %isBox = icmp ne i32 %type, 0
  br i1 %isBox, label %box, label %triangle
box:
  %value = call i1 @air.query_get.opaque(i1 false)
  ret i1 %value
triangle:
  ret i1 false
}

define i1 @isFinite(<3 x float> %vector) {
  %bits = bitcast <3 x float> %vector to <3 x i32>
  %exponents = and <3 x i32> %bits, splat (i32 u0x7F800000)
  %lanes = icmp ne <3 x i32> %exponents, splat (i32 u0x7F800000)
  %all = call i1 @air.all.v3i1(<3 x i1> %lanes)
  ret i1 %all
}
; Metal lets other rays miss, and Vulkan forbids them.
define i1 @isValid(<3 x float> %origin, <3 x float> %direction, float %min, float %max) {
  %originIs = call i1 @isFinite(<3 x float> %origin)
  %directionIs = call i1 @isFinite(<3 x float> %direction)
  %lanes = fcmp une <3 x float> %direction, zeroinitializer
  %moves = call i1 @air.any.v3i1(<3 x i1> %lanes)
  %ahead = fcmp oge float %min, 0.0
  %near = fcmp olt float %min, 0x7FF0000000000000
  %ordered = fcmp ole float %min, %max
  %v0 = and i1 %originIs, %directionIs
  %v1 = and i1 %v0, %moves
  %v2 = and i1 %v1, %ahead
  %v3 = and i1 %v2, %near
  %v4 = and i1 %v3, %ordered
  ret i1 %v4
}
; SPIR-V's RayFlags. Metal numbers its modes none, front, back; none, triangle, box; and none,
; opaque, non-opaque. Vulkan cannot both force and cull an opacity.
define i32 @flags(i1 %flipped, i32 %faceCull, i32 %geometryCull, i32 %opacityCull, i32 %opacity,
                  i1 %acceptsAny) {
  %cullsFront = icmp eq i32 %faceCull, 1
  %cullsClockwise = xor i1 %cullsFront, %flipped
  %face = select i1 %cullsClockwise, i32 32, i32 16
  %cullsFace = icmp ne i32 %faceCull, 0
  %faces = select i1 %cullsFace, i32 %face, i32 0
  %cullsAll = icmp eq i32 %geometryCull, 1
  %triangles = select i1 %cullsAll, i32 256, i32 %faces
  %isForced = icmp ne i32 %opacity, 0
  %ownOpacityCull = select i1 %isForced, i32 0, i32 %opacityCull
  %byOpacity = shl i32 %ownOpacityCull, 6
  %first = select i1 %acceptsAny, i32 4, i32 0
  %v0 = or i32 %triangles, %byOpacity
  %v1 = or i32 %v0, %opacity
  %v2 = or i32 %v1, %first
  ret i32 %v2
}
define %Hit @committed(%Ray %ray, i32 %type) {
start:
  %distance = call float @air.query_get.distance(i1 true)
  %primitive = call i32 @air.query_get.primitive(i1 true)
  %geometry = call i32 @air.query_get.geometry(i1 true)
  %data = call ptr addrspace(1) @primitiveData(%Ray %ray, i1 true)
  %instance = call i32 @air.query_get.instance(i1 true)
  %user = call i32 @geometryWord(%Ray %ray, i1 true, i32 20)
  %v0 = insertvalue %Hit zeroinitializer, i32 %type, 0
  %v1 = insertvalue %Hit %v0, float %distance, 1
  %v2 = insertvalue %Hit %v1, i32 %primitive, 2
  %v3 = insertvalue %Hit %v2, i32 %geometry, 3
  %v4 = insertvalue %Hit %v3, ptr addrspace(1) %data, 4
  %v5 = insertvalue %Hit %v4, i32 %instance, 5
  %v6 = insertvalue %Hit %v5, i32 %user, 6
  %isTriangle = icmp eq i32 %type, 1
  br i1 %isTriangle, label %triangle, label %box
triangle:
  %barycentrics = call <2 x float> @air.query_get.barycentrics(i1 true)
  %front = call i1 @isFront(%Ray %ray, i1 true)
  %v7 = insertvalue %Hit %v6, <2 x float> %barycentrics, 7
  %v8 = insertvalue %Hit %v7, i1 %front, 8
  ret %Hit %v8
box:
  ret %Hit %v6
}
define void @consider(%Ray %ray, i1 %isBox) {
start:
  %id = call i32 @functionId(%Ray %ray)
  %twice = shl i32 %id, 1
  %kind = zext i1 %isBox to i32
  %key = or i32 %twice, %kind
  %verdict = call { i1, i1, float } @test(%Ray %ray, i32 %key)
  %accepts = extractvalue { i1, i1, float } %verdict, 0
  %continues = extractvalue { i1, i1, float } %verdict, 1
  %distance = extractvalue { i1, i1, float } %verdict, 2
  br i1 %accepts, label %accepted, label %next
accepted:
  br i1 %isBox, label %box, label %triangle
triangle:
  call void @air.query_commit.triangle()
  br label %next
box:
  %min = call float @input.min_distance(%Ray %ray)
  %max = call float @input.max_distance(%Ray %ray)
  %notBefore = fcmp oge float %distance, %min
  %notBeyond = fcmp ole float %distance, %max
  %inRange = and i1 %notBefore, %notBeyond
  br i1 %inRange, label %nearer, label %next
nearer:
  call void @air.query_commit.box(float %distance)
  br label %next
next:
  br i1 %continues, label %done, label %stop
stop:
  call void @air.query_end()
  br label %done
done:
  ret void
}
define %Hit @traverse(<3 x float> %origin, <3 x float> %direction, float %min, float %max,
                      ptr addrspace(1) %scene, i32 %mask, ptr addrspace(1) %table, ptr %payload,
                      i32 %winding, i32 %faceCull, i32 %geometryCull, i32 %opacityCull,
                      i32 %opacity, i32 %assumed, i1 %acceptsAny) {
start:
  %flipped = icmp ne i32 %winding, 0
  %v0 = insertvalue %Ray poison, ptr addrspace(1) %scene, 0
  %v1 = insertvalue %Ray %v0, ptr addrspace(1) %table, 1
  %v2 = insertvalue %Ray %v1, ptr %payload, 2
  %v3 = insertvalue %Ray %v2, float %min, 3
  %v4 = insertvalue %Ray %v3, float %max, 4
  %ray = insertvalue %Ray %v4, i1 %flipped, 5
  %boxBit = and i32 %assumed, 2
  %hasBoxes = icmp ne i32 %boxBit, 0
  %keepsBoxes = icmp ne i32 %geometryCull, 2
  %wantsBoxes = and i1 %hasBoxes, %keepsBoxes
  %address = load <2 x i32>, ptr addrspace(1) %scene, align 8
  %words = icmp ne <2 x i32> %address, zeroinitializer
  %exists = call i1 @air.any.v2i1(<2 x i1> %words)
  %valid = call i1 @isValid(<3 x float> %origin, <3 x float> %direction, float %min, float %max)
  %culledOpacity = and i32 %opacity, %opacityCull
  %keepsAny = icmp eq i32 %culledOpacity, 0
  %mayHit = and i1 %exists, %keepsAny
  %traces = and i1 %mayHit, %valid
  br i1 %traces, label %begin, label %miss
begin:
  %flags = call i32 @flags(i1 %flipped, i32 %faceCull, i32 %geometryCull, i32 %opacityCull,
                           i32 %opacity, i1 %acceptsAny)
  call void @air.query_begin(<2 x i32> %address, i32 %flags, i32 %mask, <3 x float> %origin,
                             float %min, <3 x float> %direction, float %max)
  br label %search
search:
  %more = call i1 @air.query_proceed()
  br i1 %more, label %candidate, label %end
candidate:
  %kind = call i32 @air.query_get.type(i1 false)
  %isBox = icmp ne i32 %kind, 0
  %wanted = select i1 %isBox, i1 %wantsBoxes, i1 true
  br i1 %wanted, label %judge, label %search
judge:
  call void @consider(%Ray %ray, i1 %isBox)
  br label %search
end:
  %type = call i32 @air.query_get.type(i1 true)
  %found = icmp ne i32 %type, 0
  br i1 %found, label %hit, label %miss
hit:
  %result = call %Hit @committed(%Ray %ray, i32 %type)
  ret %Hit %result
miss:
  %nothing = insertvalue %Hit zeroinitializer, float %max, 1
  ret %Hit %nothing
}
)";

} // namespace metal2vulkan::prepare
