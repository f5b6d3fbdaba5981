// What the host gives a kernel: its position, constants, buffers and textures.

#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

void addBuiltIns(CaseList& cases) {
  const std::string prologue = R"(
  %x = extractelement <3 x i32> %position, i32 0
  %y = extractelement <3 x i32> %position, i32 1
  %z = extractelement <3 x i32> %position, i32 2
  %at = getelementptr [8 x [40 x <3 x i32>]], ptr addrspace(1) %results, i32 %z, i32 %y, i32 %x
)";
  const auto add = [&](const std::string& attribute, const Type& type) {
    cases.add({attribute,
               {"device uint3 results", "uint3 thread_position_in_grid position",
                type.msl() + " " + attribute + " value"},
               prologue + "  store " + type.llvm() + " %value, ptr addrspace(1) %at"},
              "threads.x = 12; threads.y = 3; threads.z = 2; grid.x = 29; grid.y = 5; grid.z = 3");
  };
  for (const char* attribute :
       {"thread_position_in_threadgroup", "threadgroup_position_in_grid", "threads_per_grid",
        "threadgroups_per_grid", "threads_per_threadgroup"})
    add(attribute, "v3i32");
  add("dispatch_threads_per_threadgroup", "v2i16");
  for (const char* attribute :
       {"thread_index_in_threadgroup", "thread_index_in_simdgroup",
        "simdgroup_index_in_threadgroup", "simdgroups_per_threadgroup",
        "dispatch_simdgroups_per_threadgroup", "threads_per_simdgroup", "thread_index_in_quadgroup",
        "quadgroup_index_in_threadgroup", "quadgroups_per_threadgroup"})
    add(attribute, "i16");
}

void addConstants(CaseList& cases) {
  cases.add({"function_constants",
             {"device float4 results", "uint thread_position_in_grid i"},
             R"(
  %at = getelementptr <4 x float>, ptr addrspace(1) %results, i32 %i
  %enabled = load i8, ptr addrspace(2) @enabled
  %isEnabled = trunc i8 %enabled to i1
  br i1 %isEnabled, label %write, label %done
write:
  %steps = load i16, ptr addrspace(2) @steps
  %factor = sitofp i16 %steps to float
  %colour = load <4 x float>, ptr addrspace(2) @colour.MTL_FC_INIT_5_Dv4_f
  %result = insertelement <4 x float> %colour, float %factor, i32 1
  store <4 x float> %result, ptr addrspace(1) %at
  br label %done
done:)",
             R"(
@enabled.MTL_FC_INIT_0_b = internal addrspace(2) externally_initialized constant i8 undef, section "air.fc_initializer", align 1
@steps.MTL_FC_INIT_3_s = internal addrspace(2) externally_initialized constant i16 undef, section "air.fc_initializer", align 2
@colour.MTL_FC_INIT_5_Dv4_f = internal addrspace(2) externally_initialized constant <4 x float> undef, section "air.fc_initializer", align 16
@enabled = internal addrspace(2) global i8 undef, align 1
@steps = internal addrspace(2) global i16 undef, align 2
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @initialize, ptr null }]

define internal void @initialize() section "air.static_init" {
  %enabled = load i8, ptr addrspace(2) @enabled.MTL_FC_INIT_0_b
  store i8 %enabled, ptr addrspace(2) @enabled
  %isGiven = call i1 @air.is_function_constant_defined(ptr addrspace(2) @steps.MTL_FC_INIT_3_s)
  %given = load i16, ptr addrspace(2) @steps.MTL_FC_INIT_3_s
  %steps = select i1 %isGiven, i16 %given, i16 -7
  store i16 %steps, ptr addrspace(2) @steps
  ret void
}

!air.function_constants = !{!100, !101, !102}
!100 = !{ptr addrspace(2) @enabled.MTL_FC_INIT_0_b, !"bool", !"enabled", i32 0, i1 true}
!101 = !{ptr addrspace(2) @steps.MTL_FC_INIT_3_s, !"short", !"steps", i32 3, i1 false}
!102 = !{ptr addrspace(2) @colour.MTL_FC_INIT_5_Dv4_f, !"float4", !"colour", i32 5, i1 true})"},
            "");
}

void addPointers(CaseList& cases) {
  const std::string hints = "threads.x = 32; groups.x = 2; first second = random";
  const std::vector<std::string> parameters = {"device uint first", "device uint second",
                                               "device uint results",
                                               "uint thread_position_in_grid i"};
  const std::string copy = R"(
  %from = getelementptr i32, ptr addrspace(1) %chosen, i32 %i
  %value = load i32, ptr addrspace(1) %from
  %marked = select i1 %holds, i32 %i, i32 0
  %result = add i32 %value, %marked
  %to = getelementptr i32, ptr addrspace(1) %results, i32 %i
  store i32 %result, ptr addrspace(1) %to)";
  const std::string choose =
      "\n  %chosen = select i1 %holds, ptr addrspace(1) %first, ptr addrspace(1) %second";
  cases.add({"aliased_buffers", parameters,
             "  %holds = icmp eq ptr addrspace(1) %first, %second" + choose + copy},
            hints);
  cases.add({"unbound_buffer", parameters,
             "  %holds = icmp ne ptr addrspace(1) %first, null" + choose + copy},
            hints);
  cases.add({"pointers_in_a_local", parameters,
             R"(
  %table = alloca [2 x ptr addrspace(1)]
  %slot = getelementptr ptr addrspace(1), ptr %table, i32 1
  store ptr addrspace(1) %first, ptr %table
  store ptr addrspace(1) %second, ptr %slot
  %holds = trunc i32 %i to i1
  %index = zext i1 %holds to i32
  %chosen.at = getelementptr ptr addrspace(1), ptr %table, i32 %index
  %chosen = load ptr addrspace(1), ptr %chosen.at)" +
                 copy},
            hints);
  cases.add({"device_address",
             {"constant ulong addresses", "device uint results", "uint thread_position_in_grid i"},
             R"(
  %holds = trunc i32 %i to i1
  %address = load i64, ptr addrspace(2) %addresses
  %moved = add i64 %address, 12
  %chosen = inttoptr i64 %moved to ptr addrspace(1))" +
                 copy},
            hints + "; addresses.data = random");
}

void addThreadgroupArguments(CaseList& cases) {
  cases.add({"threadgroup_arguments",
             {"device ushort values", "threadgroup ushort narrow", "threadgroup uint wide",
              "uint thread_position_in_grid i", "uint thread_index_in_threadgroup t",
              "uint threads_per_threadgroup count"},
             R"(
  %value.at = getelementptr i16, ptr addrspace(1) %values, i32 %i
  %value = load i16, ptr addrspace(1) %value.at
  %narrow.at = getelementptr i16, ptr addrspace(3) %narrow, i32 %t
  store i16 %value, ptr addrspace(3) %narrow.at
  %wide.at = getelementptr i32, ptr addrspace(3) %wide, i32 %t
  %next = add i32 %t, 17
  %other = urem i32 %next, %count
  store i32 %other, ptr addrspace(3) %wide.at
  call void @air.wg.barrier(i32 2, i32 1)
  %link.at = getelementptr i32, ptr addrspace(3) %wide, i32 %other
  %link = load i32, ptr addrspace(3) %link.at
  %result.at = getelementptr i16, ptr addrspace(3) %narrow, i32 %link
  %result = load i16, ptr addrspace(3) %result.at
  store i16 %result, ptr addrspace(1) %value.at)"},
            "threads.x = 70; grid.x = 185; values = random");
}

void addTextures(CaseList& cases) {
  const std::string hints = "threads.x = 8; threads.y = 4; groups.x groups.y = 2; source.x "
                            "target.x = 16; source.y target.y = 8; source = random";
  const std::string write = R"(
  %texel = extractvalue { <4 x float>, i8 } %pair, 0
  call void @air.write_texture_2d.v4f32(ptr addrspace(1) %target, <2 x i32> %position, <4 x float> %texel, i32 0, i32 2))";
  cases.add({"texture_read",
             {"texture2d<float, read> source", "texture2d<float, write> target",
              "uint2 thread_position_in_grid position"},
             R"(
  %mirrored = sub <2 x i32> <i32 15, i32 7>, %position
  %pair = call { <4 x float>, i8 } @air.read_texture_2d.v4f32(ptr addrspace(1) %source, <2 x i32> %mirrored, i32 0, i32 1))" +
                 write},
            hints);
  cases.add({"texture_sample",
             {"texture2d<float, sample> source", "texture2d<float, write> target", "sampler state",
              "uint2 thread_position_in_grid position"},
             R"(
  %real = uitofp <2 x i32> %position to <2 x float>
  %scaled = fmul <2 x float> %real, <float 0.125, float 0.25>
  %point = fsub <2 x float> %scaled, <float 0.484375, float 0.453125>
  %pair = call { <4 x float>, i8 } @air.sample_texture_2d.v4f32(ptr addrspace(1) %source, ptr addrspace(2) %state, <2 x float> %point, i1 true, <2 x i32> <i32 1, i32 -2>, i1 true, float 0.0, float 0.0, i32 0))" +
                 write},
            hints);
}

} // namespace

void addDispatchCases(CaseList& cases) {
  cases.beginGroup("dispatch");
  addBuiltIns(cases);
  addConstants(cases);
  addPointers(cases);
  addThreadgroupArguments(cases);
  addTextures(cases);
}

} // namespace metal2vulkan::differential
