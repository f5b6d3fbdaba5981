// Imageblocks and patches, which `KernelText` cannot write. The runner must compare each function,
// and notice a fault in what only the translator reads.

#include "device.h"
#include "entries.h"
#include "reference/kernel_text.h"

#include <gmock/gmock.h>

namespace metal2vulkan::differential {
namespace {

constexpr const char* kHeader = R"ll(
target datalayout = "e-p:64:64:64-i64:64:64-v32:32:32-v64:64:64-v96:128:128-v128:128:128"
target triple = "air64-apple-macosx15.0.0"
)ll";

/// It writes a view of the imageblock, and reads all of it.
constexpr const char* kImageblock = R"ll(
%Pixel = type { <2 x half>, i16, i8, <3 x float> }
%View = type { <3 x float>, i16 }
define <{ float, %View }> @test(%Pixel %old) {
  %pair = extractvalue %Pixel %old, 0
  %small = extractvalue %Pixel %old, 1
  %tag = extractvalue %Pixel %old, 2
  %normal = extractvalue %Pixel %old, 3
  %second = extractelement <2 x half> %pair, i32 1
  %color = fpext half %second to float
  %wide = zext i8 %tag to i16
  %less = sub i16 %small, %wide
  %negated = fneg <3 x float> %normal
  %a = insertvalue <{ float, %View }> undef, float %color, 0
  %b = insertvalue <{ float, %View }> %a, <3 x float> %negated, 1, 0
  %c = insertvalue <{ float, %View }> %b, i16 %less, 1, 1
  ret <{ float, %View }> %c
}
!air.fragment = !{!0}
!0 = !{ptr @test, !{!1, !2}, !{!3}}
!1 = !{!"air.render_target", i32 0, i32 0, !"air.arg_type_name", !"float", !"air.arg_name", !"color"}
!2 = !{!"air.imageblock_data", !"air.struct_type_info", !5, !"air.imageblock_master", !4, !"air.arg_name", !"new"}
!3 = !{i32 0, !"air.imageblock_data", !"air.struct_type_info", !4, !"air.arg_name", !"old"}
!4 = !{i32 0, i32 4, i32 0, !"half2", !"pair", i32 4, i32 2, i32 0, !"short", !"small",
       i32 6, i32 1, i32 0, !"uchar", !"tag", i32 16, i32 16, i32 0, !"float3", !"normal"}
!5 = !{i32 0, i32 16, i32 0, !"float3", !"normal", i32 16, i32 2, i32 0, !"short", !"small"}
)ll";

constexpr const char* kPatch = R"ll(
%Point = type { <4 x float>, i32 }
declare %Point @point(i32, ptr)
define <{ <4 x float>, <2 x float>, i32 }> @test(ptr %points, <2 x float> %place, i32 %patch) {
  %which = urem i32 %patch, 3
  %first = call %Point @point(i32 %which, ptr %points)
  %last = call %Point @point(i32 2, ptr %points)
  %position = extractvalue %Point %first, 0
  %mark = extractvalue %Point %last, 1
  %swapped = shufflevector <2 x float> %place, <2 x float> undef, <2 x i32> <i32 1, i32 0>
  %a = insertvalue <{ <4 x float>, <2 x float>, i32 }> undef, <4 x float> %position, 0
  %b = insertvalue <{ <4 x float>, <2 x float>, i32 }> %a, <2 x float> %swapped, 1
  %c = insertvalue <{ <4 x float>, <2 x float>, i32 }> %b, i32 %mark, 2
  ret <{ <4 x float>, <2 x float>, i32 }> %c
}
!air.vertex = !{!0}
!0 = !{ptr @test, !{!1, !2, !3}, !{!4, !5, !6}, !{!"air.patch", !"${SHAPE}", !"air.patch_control_point", i32 3}}
!1 = !{!"air.position", !"air.arg_type_name", !"float4", !"air.arg_name", !"position"}
!2 = !{!"air.vertex_output", !"user(a)", !"air.arg_type_name", !"float2", !"air.arg_name", !"swapped"}
!3 = !{!"air.vertex_output", !"user(b)", !"air.arg_type_name", !"int", !"air.arg_name", !"mark"}
!4 = !{i32 0, !"air.patch_control_point_input", !{!"air.patch_control_point_function", ptr @point}, !7, !8}
!5 = !{i32 1, !"air.position_in_patch", !"air.arg_type_name", !"float2", !"air.arg_name", !"place"}
!6 = !{i32 2, !"air.patch_id", !"air.arg_type_name", !"uint", !"air.arg_name", !"patch"}
!7 = !{!"air.location_index", i32 0, i32 1, !"air.arg_type_name", !"float4", !"air.arg_name", !"corner"}
!8 = !{!"air.location_index", i32 2, i32 1, !"air.arg_type_name", !"int", !"air.arg_name", !"mark"}
)ll";

/// Each fault is a piece of the text, and what replaces it.
void expectComparedAndCaught(const std::string& function,
                             const std::vector<std::pair<std::string, std::string>>& faults) {
  const Entry entry = entriesOf("stages", "test.ll", kHeader + function, "").at(0);
  const Verdict sound = check(entry, checkingOnVulkan({}));
  ASSERT_EQ(sound.status, Status::Compared) << sound.reason;
  for (const auto& fault : faults) {
    DeviceSettings faulty;
    faulty.tamperWithInput = [&](std::string& text) {
      text.replace(text.find(fault.first), fault.first.size(), fault.second);
    };
    EXPECT_THAT(check(entry, checkingOnVulkan(faulty)).reason, testing::StartsWith("mismatch"))
        << fault.second;
  }
}

TEST(RunnerStages, Imageblock) {
  expectComparedAndCaught(kImageblock, {{"sub i16", "add i16"},
                                        {"%pair, i32 1", "%pair, i32 0"},
                                        {"fneg <3", "freeze <3"},
                                        // The view then overwrites a member that it does not name.
                                        {R"(i32 6, i32 1, i32 0, !"uchar", !"tag", )", ""}});
}

TEST(RunnerStages, Patches) {
  for (const char* shape : {"quad", "triangle"})
    expectComparedAndCaught(reference::substitute(kPatch, {{"SHAPE", shape}}),
                            {{"@point(i32 2", "@point(i32 1"},
                             {"%patch, 3", "%patch, 2"},
                             {"<i32 1, i32 0>", "<i32 0, i32 1>"}});
}

} // namespace
} // namespace metal2vulkan::differential
