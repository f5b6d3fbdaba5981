#include "case_list.h"

namespace metal2vulkan::differential {
namespace {

/// The operation runs with all lanes, in a branch, in a loop that lanes leave one by one, and after
/// that loop. `%each` is a lane number of the thread's own and `%same` one of the whole dispatch.
constexpr const char* kUnderDivergence = R"(
  %x.at = getelementptr ${T}, ptr addrspace(1) %xs, i32 %i
  %x = load ${T}, ptr addrspace(1) %x.at
  %y.at = getelementptr ${T}, ptr addrspace(1) %ys, i32 %i
  %y = load ${T}, ptr addrspace(1) %y.at
  %control.at = getelementptr <2 x i16>, ptr addrspace(1) %controls, i32 %i
  %control = load <2 x i16>, ptr addrspace(1) %control.at
  %trips = extractelement <2 x i16> %control, i32 0
  %anyLane = extractelement <2 x i16> %control, i32 1
  %each = urem i16 %anyLane, ${WIDTH}
  %amount = load i16, ptr addrspace(2) %amounts
  %same = urem i16 %amount, ${WIDTH}
  %flag = trunc i16 %anyLane to i1
  %all = ${CALL}
  %all.at = getelementptr [6 x ${R}], ptr addrspace(1) %results, i32 %i, i32 0
  store ${R} %all, ptr addrspace(1) %all.at
  %few = urem i16 %trips, 3
  %takes = icmp ne i16 %few, 1
  br i1 %takes, label %branch, label %loop
branch:
  %some = ${CALL}
  %some.at = getelementptr [6 x ${R}], ptr addrspace(1) %results, i32 %i, i32 1
  store ${R} %some, ptr addrspace(1) %some.at
  br label %loop
loop:
  %n = phi i16 [ 0, %entry ], [ 0, %branch ], [ %next, %loop ]
  %left = ${CALL}
  %slot = add i16 %n, 2
  %left.at = getelementptr [6 x ${R}], ptr addrspace(1) %results, i32 %i, i16 %slot
  store ${R} %left, ptr addrspace(1) %left.at
  %next = add i16 %n, 1
  %again = icmp ult i16 %n, %few
  br i1 %again, label %loop, label %after
after:
  %rejoined = ${CALL}
  %rejoined.at = getelementptr [6 x ${R}], ptr addrspace(1) %results, i32 %i, i32 5
  store ${R} %rejoined, ptr addrspace(1) %rejoined.at)";

void addOperation(CaseList& cases, const std::string& function, const Type& type,
                  const Type& result, const std::string& operands, const std::string& hints = "") {
  const std::string body =
      substitute(kUnderDivergence, {{"CALL", "call ${R} @air." + function + "(" + operands + ")"}});
  cases.add(
      {function,
       {"device " + type.msl() + " xs", "device " + type.msl() + " ys", "device ushort2 controls",
        "constant ushort amounts", "device " + result.stored().msl() + " results",
        "uint thread_position_in_grid i", "ushort threads_per_simdgroup width"},
       substitute(body, {{"T", type.llvm()},
                         {"R", result.llvm()},
                         {"WIDTH", function.starts_with("quad") ? "4" : "%width"}})},
      "threads.x = 80; groups.x = 2; controls = random; amounts = 3\nxs ys = " +
          std::string(type.isReal() ? "between(-40, 40) / 4" : "edges") + "\n" + hints);
}

void addFamily(CaseList& cases, const std::string& family, const std::vector<std::string>& types) {
  for (const std::string& suffix : types) {
    const Type type = suffix.substr(suffix.find('.') + 1);
    const auto add = [&](const std::string& stem, const std::string& more,
                         const std::string& hints = "") {
      addOperation(cases, family + "_" + stem + "." + suffix, type, type, "${T} %x" + more, hints);
    };
    for (const char* stem :
         {"sum", "min", "max", "prefix_inclusive_sum", "prefix_exclusive_sum", "broadcast_first"})
      add(stem, "");
    for (const char* stem : {"product", "prefix_inclusive_product", "prefix_exclusive_product"})
      add(stem, "",
          type.isReal() ? "xs = any(1, 1, -1, 1, 2, 0.5)" : "xs = 2 * between(-9, 9) + 1");
    for (const char* stem : {"and", "or", "xor"})
      if (!type.isReal())
        add(stem, "",
            stem == std::string("and") ? "xs = -1 - pow(2, between(0, 40))"
                                       : "xs = pow(2, between(0, 40))");
    add("shuffle", ", i16 %each");
    for (const char* stem : {"broadcast", "shuffle_up", "shuffle_down", "shuffle_xor",
                             "shuffle_rotate_up", "shuffle_rotate_down"})
      add(stem, ", i16 %same");
    add("shuffle_and_fill_up", ", ${T} %y, i16 %same, i16 ${WIDTH}");
    add("shuffle_and_fill_down", ", ${T} %y, i16 1, i16 2");
  }
}

void addVotes(CaseList& cases) {
  for (const std::string family : {"simd", "quad"}) {
    addOperation(cases, family + "_all", "i32", "i1", "i1 %flag",
                 "controls = if(i % 2, between(0, 19) > 0, between(0, 2))");
    addOperation(cases, family + "_any", "i32", "i1", "i1 %flag",
                 "controls = if(i % 2, between(0, 19) < 1, between(0, 2))");
    addOperation(cases, family + "_is_first", "i32", "i1", "");
  }
  addOperation(cases, "get_simdgroup_size.i16", "i32", "i16", "");
  addOperation(cases, "simd_ballot.i64", "i32", "i64", "i1 %flag");
  addOperation(cases, "simd_active_threads_mask.i64", "i32", "i64", "");
  addOperation(cases, "quad_ballot", "i32", "i16", "i1 %flag");
  addOperation(cases, "quad_active_threads_mask", "i32", "i16", "");
  for (const char* function : {"simd_vote_all.i64", "simd_vote_any.i64"})
    addOperation(cases, function, "i64", "i1", "i64 %x", "xs = any(0, 4294967295, 5)");
}

constexpr const char* kSharedWords =
    "@shared = internal addrspace(3) global [128 x i32] undef, align 4";
const std::vector<std::string> kLaneParameters = {
    "device uint values", "uint thread_position_in_grid i", "uint thread_index_in_threadgroup t",
    "uint thread_index_in_simdgroup lane", "uint threads_per_simdgroup width"};
constexpr const char* kShare = R"(
  %value.at = getelementptr i32, ptr addrspace(1) %values, i32 %i
  %value = load i32, ptr addrspace(1) %value.at
  %own = getelementptr i32, ptr addrspace(3) @shared, i32 %t
  store i32 %value, ptr addrspace(3) %own)";

void addSharing(CaseList& cases) {
  const auto add = [&](const std::string& name, const std::string& body) {
    cases.add({name, kLaneParameters,
               kShare + body + "\n  store i32 %result, ptr addrspace(1) %value.at", kSharedWords},
              "threads.x = 128; groups.x = 2; values = random");
  };
  add("lockstep_scan", R"(
  br label %step
step:
  %distance = phi i32 [ 1, %entry ], [ %doubled, %next ]
  %adds = icmp uge i32 %lane, %distance
  br i1 %adds, label %add, label %next
add:
  %other = sub i32 %t, %distance
  %other.at = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %theirs = load volatile i32, ptr addrspace(3) %other.at
  %mine = load volatile i32, ptr addrspace(3) %own
  %sum = add i32 %mine, %theirs
  store volatile i32 %sum, ptr addrspace(3) %own
  br label %next
next:
  %doubled = shl i32 %distance, 1
  %again = icmp ult i32 %doubled, %width
  br i1 %again, label %step, label %done
done:
  %result = load i32, ptr addrspace(3) %own)");
  const std::string readOpposite = R"(
  %last = sub i32 %width, 1
  %other = xor i32 %t, %last
  %other.at = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %other.at)";
  add("lockstep_exchange", readOpposite);
  add("lockstep_common_place", R"(
  %first = udiv i32 %t, %width
  %common = getelementptr i32, ptr addrspace(3) @shared, i32 %first
  call void @air.wg.barrier(i32 2, i32 1)
  %isFirst = icmp ult i32 %t, %width
  br i1 %isFirst, label %update, label %updated
update:
  %old = load i32, ptr addrspace(3) %common
  %new = mul i32 %old, 3
  store i32 %new, ptr addrspace(3) %common
  br label %updated
updated:
  call void @air.wg.barrier(i32 2, i32 1)
  %result = load i32, ptr addrspace(3) %common)");
  // Each SIMD-group has 32 words, and the later store of a lower lane must win.
  const std::string overwrite = R"(
  call void @air.wg.barrier(i32 2, i32 1)
  %group = udiv i32 %t, %width
  %row = getelementptr [32 x i32], ptr addrspace(3) @shared, i32 %group
  %writes = icmp ult i32 %t, 16
  br i1 %writes, label %write, label %written
write:)";
  const std::string readOwn = R"(
written:
  call void @air.wg.barrier(i32 2, i32 1)
  %result = load i32, ptr addrspace(3) %own)";
  add("lockstep_overwrite", overwrite + R"(
  %near = getelementptr i32, ptr addrspace(3) %row, i32 %lane
  store i32 %t, ptr addrspace(3) %near
  %far = getelementptr i32, ptr addrspace(3) %near, i32 3
  store i32 %value, ptr addrspace(3) %far
  br label %written)" + readOwn);
  add("lockstep_overwrite_in_loop", overwrite + R"(
  %place = phi i32 [ %lane, %entry ], [ %next, %write ]
  %place.at = getelementptr i32, ptr addrspace(3) %row, i32 %place
  store i32 %value, ptr addrspace(3) %place.at
  %next = add i32 %place, 3
  %again = icmp ult i32 %next, 24
  br i1 %again, label %write, label %written)" +
                                        readOwn);
  add("simdgroup_barrier", "\n  call void @air.simdgroup.barrier(i32 2, i32 4)" + readOpposite);
  const std::string readAcross = R"(
  %other = xor i32 %t, 127
  %other.at = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %result = load i32, ptr addrspace(3) %other.at)";
  add("threadgroup_barrier", "\n  call void @air.wg.barrier(i32 2, i32 1)" + readAcross);
  add("barrier_of_one_lane", R"(
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %wait, label %go
wait:
  call void @air.wg.barrier(i32 0, i32 1)
  br label %go
go:)" + readAcross);
  add("barrier_after_returns", R"(
  %leaves = icmp ugt i32 %t, 70
  br i1 %leaves, label %leave, label %stay
leave:
  ret void
stay:
  call void @air.wg.barrier(i32 2, i32 1))" +
                                   readAcross);
  cases.add({"lockstep_unawares",
             {"device uint values", "uint thread_position_in_grid i",
              "uint thread_index_in_threadgroup t"},
             std::string(kShare) + R"(
  call void @air.wg.barrier(i32 2, i32 1)
  %other = xor i32 %t, 7
  %other.at = getelementptr i32, ptr addrspace(3) @shared, i32 %other
  %theirs = load i32, ptr addrspace(3) %other.at
  store i32 %theirs, ptr addrspace(3) %own
  call void @air.wg.barrier(i32 2, i32 1)
  %result = load i32, ptr addrspace(3) %own
  store i32 %result, ptr addrspace(1) %value.at)",
             kSharedWords},
            "threads.x = 32; groups.x = 2; values = random");
}

} // namespace

void addSimdCases(CaseList& cases) {
  cases.beginGroup("simd");
  addFamily(cases, "simd", {"f32", "v2f16", "s.i32", "u.v3i8"});
  addFamily(cases, "quad", {"f32", "s.i16"});
  addOperation(cases, "simd_shuffle.u.i64", "i64", "i64", "i64 %x, i16 %each");
  addOperation(cases, "simd_shuffle_xor.v2bf16", "v2bf16", "v2bf16", "<2 x bfloat> %x, i16 %same");
  addVotes(cases);
  addSharing(cases);
}

} // namespace metal2vulkan::differential
