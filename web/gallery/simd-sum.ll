; Written directly as AIR. It stands for:
;
;   threadgroup float partial[32];
;   float own = simd_sum(values[i]);
;   if (lane == 0) partial[simdgroup] = own;
;   threadgroup_barrier(mem_flags::mem_threadgroup);
;   float total = simd_sum(lane < simdgroups ? partial[lane] : 0);
;   if (lane == 0 && simdgroup == 0) sums[group] = total;
;
; The lanes exchange values through threadgroup memory.
; Choose a subgroup size to get native operations.

target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx14.0.0"

@partial = internal addrspace(3) global [32 x float] undef, align 4

define void @simd_total(ptr addrspace(1) %values, ptr addrspace(1) %sums, i32 %i, i32 %group, i32 %lane, i32 %simdgroup, i32 %simdgroups) convergent {
entry:
  %value.at = getelementptr inbounds float, ptr addrspace(1) %values, i32 %i
  %value = load float, ptr addrspace(1) %value.at
  %own = call float @air.simd_sum.f32(float %value)
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %share, label %wait

share:
  %own.at = getelementptr inbounds float, ptr addrspace(3) @partial, i32 %simdgroup
  store float %own, ptr addrspace(3) %own.at
  br label %wait

wait:
  call void @air.wg.barrier(i32 2, i32 1)
  %has.part = icmp ult i32 %lane, %simdgroups
  br i1 %has.part, label %fetch, label %add

fetch:
  %part.at = getelementptr inbounds float, ptr addrspace(3) @partial, i32 %lane
  %fetched = load float, ptr addrspace(3) %part.at
  br label %add

add:
  %part = phi float [ %fetched, %fetch ], [ 0.0, %wait ]
  %total = call float @air.simd_sum.f32(float %part)
  %either = or i32 %lane, %simdgroup
  %first = icmp eq i32 %either, 0
  br i1 %first, label %publish, label %done

publish:
  %sum.at = getelementptr inbounds float, ptr addrspace(1) %sums, i32 %group
  store float %total, ptr addrspace(1) %sum.at
  br label %done

done:
  ret void
}

declare float @air.simd_sum.f32(float) convergent
declare void @air.wg.barrier(i32, i32) convergent

!air.kernel = !{!0}
!0 = !{ptr @simd_total, !{}, !{!1, !2, !3, !4, !5, !6, !7}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"values"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.address_space", i32 1, !"air.arg_type_size", i32 4, !"air.arg_type_align_size", i32 4, !"air.arg_type_name", !"float", !"air.arg_name", !"sums"}
!3 = !{i32 2, !"air.thread_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"i"}
!4 = !{i32 3, !"air.threadgroup_position_in_grid", !"air.arg_type_name", !"uint", !"air.arg_name", !"group"}
!5 = !{i32 4, !"air.thread_index_in_simdgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"lane"}
!6 = !{i32 5, !"air.simdgroup_index_in_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"simdgroup"}
!7 = !{i32 6, !"air.simdgroups_per_threadgroup", !"air.arg_type_name", !"uint", !"air.arg_name", !"simdgroups"}

!air.compile_options = !{!90}
!air.version = !{!91}
!air.language_version = !{!92}
!90 = !{!"air.compile.fast_math_enable"}
!91 = !{i32 2, i32 6, i32 0}
!92 = !{!"Metal", i32 3, i32 1, i32 0}
