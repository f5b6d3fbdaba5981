; A sum over each threadgroup, written directly as AIR. It stands for:
;
;   constant float SCALE [[function_constant(0)]];
;   constant float scale = is_function_constant_defined(SCALE) ? SCALE : 1;
;
;   // The threadgroup's size must be a power of two, and `partial` holds one float a thread.
;   kernel void reduce(device const float* values [[buffer(0)]],
;                      device float* sums         [[buffer(1)]],
;                      threadgroup float* partial [[threadgroup(0)]],
;                      uint i     [[thread_position_in_grid]],
;                      uint local [[thread_position_in_threadgroup]],
;                      uint group [[threadgroup_position_in_grid]],
;                      uint size  [[threads_per_threadgroup]]) {
;     partial[local] = values[i];
;     for (uint stride = size / 2; stride > 0; stride /= 2) {
;       threadgroup_barrier(mem_flags::mem_threadgroup);
;       if (local < stride)
;         partial[local] += partial[local + stride];
;     }
;     if (local == 0)
;       sums[group] = partial[0] * scale;
;   }

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

@_Z5SCALE.MTL_FC_INIT_0_f = internal addrspace(2) externally_initialized constant float undef, section "air.fc_initializer", align 4
@_ZL5scale = internal addrspace(2) global float undef, align 4
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialize, ptr null }]

define internal void @initialize() section "air.static_init" {
  %defined = call i1 @air.is_function_constant_defined(ptr addrspace(2) @_Z5SCALE.MTL_FC_INIT_0_f)
  %given = load float, ptr addrspace(2) @_Z5SCALE.MTL_FC_INIT_0_f, align 4
  %scale = select i1 %defined, float %given, float 1.0
  store float %scale, ptr addrspace(2) @_ZL5scale, align 4
  ret void
}

define void @reduce(ptr addrspace(1) %values, ptr addrspace(1) %sums, ptr addrspace(3) %partial, i32 %i, i32 %local, i32 %group, i32 %size) convergent {
entry:
  %i.wide = zext i32 %i to i64
  %value.address = getelementptr inbounds float, ptr addrspace(1) %values, i64 %i.wide
  %value = load float, ptr addrspace(1) %value.address, align 4
  %local.wide = zext i32 %local to i64
  %own.address = getelementptr inbounds float, ptr addrspace(3) %partial, i64 %local.wide
  store float %value, ptr addrspace(3) %own.address, align 4
  br label %halve

halve:
  %width = phi i32 [ %size, %entry ], [ %stride, %round ], [ %stride, %add ]
  %stride = lshr i32 %width, 1
  %finished = icmp eq i32 %stride, 0
  br i1 %finished, label %elect, label %round

round:
  call void @air.wg.barrier(i32 2, i32 1)
  %active = icmp ult i32 %local, %stride
  br i1 %active, label %add, label %halve

add:
  %other = add i32 %local, %stride
  %other.wide = zext i32 %other to i64
  %other.address = getelementptr inbounds float, ptr addrspace(3) %partial, i64 %other.wide
  %other.value = load float, ptr addrspace(3) %other.address, align 4
  %own.value = load float, ptr addrspace(3) %own.address, align 4
  %sum = fadd fast float %own.value, %other.value
  store float %sum, ptr addrspace(3) %own.address, align 4
  br label %halve

elect:
  %first = icmp eq i32 %local, 0
  br i1 %first, label %publish, label %done

publish:
  %total = load float, ptr addrspace(3) %partial, align 4
  %scale = load float, ptr addrspace(2) @_ZL5scale, align 4
  %scaled = fmul fast float %total, %scale
  %group.wide = zext i32 %group to i64
  %sum.address = getelementptr inbounds float, ptr addrspace(1) %sums, i64 %group.wide
  store float %scaled, ptr addrspace(1) %sum.address, align 4
  br label %done

done:
  ret void
}

declare i1 @air.is_function_constant_defined(ptr addrspace(2)) nounwind
declare void @air.wg.barrier(i32, i32) convergent nounwind

!air.kernel = !{!0}
!air.function_constants = !{!10}
!air.compile_options = !{!11}
!air.version = !{!12}
!air.language_version = !{!13}

!0 = !{ptr @reduce, !1, !2}
!1 = !{}
!2 = !{!3, !4, !5, !6, !7, !8, !9}
!3 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"values"}
!4 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"sums"}
!5 = !{i32 2, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.address_space", i32 3, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"partial"}
!6 = !{i32 3, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!7 = !{i32 4, !"air.thread_position_in_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"local"}
!8 = !{i32 5, !"air.threadgroup_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"group"}
!9 = !{i32 6, !"air.threads_per_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"size"}
!10 = !{ptr addrspace(2) @_Z5SCALE.MTL_FC_INIT_0_f, !"float", !"SCALE", i32 0, i1 false}
!11 = !{!"air.compile.fast_math_enable"}
!12 = !{i32 2, i32 6, i32 0}
!13 = !{!"Metal", i32 3, i32 1, i32 0}
