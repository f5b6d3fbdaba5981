// Each test makes the translation wrong in one way, and the runner must notice. The faults are put
// into the text that only the translator reads, or into the SPIR-V that it writes.

#include "cases.h"
#include "device.h"

#include <gmock/gmock.h>
#include <spirv/unified1/spirv.hpp11>

namespace metal2vulkan::differential {
namespace {

using Words = std::vector<uint32_t>;

Verdict verdictOn(const std::string& name, const DeviceSettings& device) {
  const std::vector<Entry> cases = ownCases();
  const auto found =
      std::ranges::find_if(cases, [&](const Entry& entry) { return entry.source.name == name; });
  if (found == cases.end())
    throw std::invalid_argument("no case " + name);
  return check(*found, checkingOnVulkan(device));
}

void expectCaught(const std::string& name, const DeviceSettings& faulty) {
  const Verdict sound = verdictOn(name, {});
  ASSERT_EQ(sound.status, Status::Compared) << sound.reason;
  EXPECT_THAT(verdictOn(name, faulty).reason, testing::StartsWith("mismatch"));
}

/// `change` gives what stands for each instruction with this opcode.
DeviceSettings changingOutput(spv::Op opcode, const std::function<Words(Words)>& change) {
  DeviceSettings settings;
  settings.tamperWithOutput = [=](Words& words) {
    constexpr long headerSize = 5;
    Words changed(words.begin(), words.begin() + headerSize);
    for (auto at = words.begin() + headerSize; at != words.end(); at += *at >> 16) {
      Words instruction(at, at + (*at >> 16));
      if (static_cast<spv::Op>(*at & 0xFFFF) == opcode)
        instruction = change(instruction);
      changed.insert(changed.end(), instruction.begin(), instruction.end());
    }
    words = changed;
  };
  return settings;
}

DeviceSettings changingInput(const std::string& from, const std::string& to) {
  DeviceSettings settings;
  settings.tamperWithInput = [=](std::string& text) {
    text.replace(text.find(from), from.size(), to);
  };
  return settings;
}

TEST(SeededFault, DroppedBarrier) {
  expectCaught("threadgroup_arguments",
               changingOutput(spv::Op::OpControlBarrier, [](const Words&) { return Words(); }));
}

TEST(SeededFault, SignedShift) {
  expectCaught("lshr_i32", changingOutput(spv::Op::OpShiftRightLogical, [](Words instruction) {
                 instruction[0] = (instruction[0] & ~0xFFFFU) |
                                  static_cast<uint32_t>(spv::Op::OpShiftRightArithmetic);
                 return instruction;
               }));
}

TEST(SeededFault, WideStore) {
  expectCaught("float3_device", changingInput("store <3 x float> %value,", R"(
  %wide = shufflevector <3 x float> %value, <3 x float> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  store <4 x float> %wide,)"));
}

TEST(SeededFault, SwappedVectorLane) {
  expectCaught("shuffle_v4i32", changingInput("<i32 3, i32 4,", "<i32 4, i32 3,"));
}

TEST(SeededFault, SwappedSimdLane) {
  expectCaught("simd_shuffle_f32",
               changingInput("%each = urem i16 %anyLane,",
                             "%swapped = xor i16 %anyLane, 1\n  %each = urem i16 %swapped,"));
}

TEST(SeededFault, WrongDerivative) {
  expectCaught("dfdx_v2f32", changingInput("call <2 x float> @air.dfdx.v2f32(<2 x float> %given)",
                                           "fneg <2 x float> %given"));
}

TEST(SeededFault, LostPerspective) {
  expectCaught("perspective_v3f32", changingInput("air.perspective", "air.no_perspective"));
}

TEST(SeededFault, DroppedBias) {
  expectCaught("bias_texture_2d", changingInput("i1 false, float %amount", "i1 false, float 0.0"));
}

TEST(SeededFault, WrongVertexOutput) {
  expectCaught("vertex_built_ins", changingInput("sub i16 0,", "sub i16 1,"));
}

} // namespace
} // namespace metal2vulkan::differential
