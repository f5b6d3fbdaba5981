// The runner's judgement, with the reference standing in for a device.

#include "entries.h"
#include "reference/kernel_text.h"
#include "workers.h"

#include <gmock/gmock.h>

#include <csignal>
#include <cstring>
#include <thread>

namespace metal2vulkan::differential {
namespace {

using reference::Bytes;
using testing::HasSubstr;
using testing::StartsWith;

using Change = std::function<void(Bytes& results)>;

/// `body` turns `%x` into `%result`.
Verdict verdictOn(const std::string& type, const std::string& body, const Change& change,
                  const std::string& hints = "xs = between(1, 9)") {
  const std::string module = toModule(reference::KernelText{
      "test",
      {"device " + type + " xs", "device " + type + " results", "uint thread_position_in_grid i"},
      reference::substitute(R"(
  %x.at = getelementptr ${T}, ptr addrspace(1) %xs, i32 %i
  %x = load ${T}, ptr addrspace(1) %x.at
)" + body + R"(
  %result.at = getelementptr ${T}, ptr addrspace(1) %results, i32 %i
  store ${T} %result, ptr addrspace(1) %result.at)",
                            {{"T", type == "float" ? type : "i32"}})});
  CheckSettings settings;
  settings.runner = [&](const Entry&, reference::Kernel& kernel,
                        const reference::Dispatch& dispatch) {
    std::vector<Bytes> buffers = kernel.run(dispatch).buffers;
    change(buffers[1]);
    return buffers;
  };
  return check(entriesOf("test", "test", module, "threads.x = 8; groups.x = 1; " + hints)[0],
               settings);
}

/// Adds to the bits of the first result.
Change add(uint32_t amount) {
  return [=](Bytes& results) {
    uint32_t bits = 0;
    std::memcpy(&bits, results.data(), 4);
    bits += amount;
    std::memcpy(results.data(), &bits, 4);
  };
}

TEST(Runner, IntegersMustBeExact) {
  EXPECT_EQ(verdictOn("uint", "  %result = mul i32 %x, 3", add(0)).status, Status::Compared);
  EXPECT_THAT(verdictOn("uint", "  %result = mul i32 %x, 3", add(1)).reason,
              StartsWith("mismatch: 1 values, first results, i32 at 0"));
}

TEST(Runner, BytesThatWereNotWrittenMustStay) {
  EXPECT_THAT(
      verdictOn("uint", "  %result = mul i32 %x, 3", [](Bytes& results) { ++results[32]; }).reason,
      HasSubstr("unwritten byte at 32"));
}

TEST(Runner, AStoreThatDependsOnRoundingMustHaveItsOwnValue) {
  // The first thread also stores past the others' results if a third is rounded down.
  const std::string body = R"(
  %result = fadd float %x, 1.0
  %third = fdiv float %x, 3.0
  %isLow = fcmp olt float %third, 0x3FD5555560000000
  %isFirst = icmp eq i32 %i, 0
  %strays = and i1 %isLow, %isFirst
  %index = select i1 %strays, i32 8, i32 %i
  %extra = getelementptr float, ptr addrspace(1) %results, i32 %index
  store float %result, ptr addrspace(1) %extra)";
  const auto statusWith = [&](float stored) {
    const auto change = [=](Bytes& results) { std::memcpy(&results.at(35) - 3, &stored, 4); };
    return verdictOn("float", body, change, "xs = 1").status;
  };
  EXPECT_EQ(statusWith(2), Status::Compared);
  EXPECT_EQ(statusWith(3), Status::Failed);
}

TEST(Runner, AnExactFloatHasNoTolerance) {
  EXPECT_EQ(verdictOn("float", "  %result = fmul float %x, 3.0", add(1)).status, Status::Failed);
}

TEST(Runner, AFunctionHasTheToleranceOfItsAccuracy) {
  const std::string body = "  %result = call float @air.exp.f32(float %x)";
  EXPECT_EQ(verdictOn("float", body, add(4)).status, Status::Compared);
  EXPECT_EQ(verdictOn("float", body, add(24)).status, Status::Failed);
}

TEST(Runner, CountsNoInputWithoutOneRightAnswer) {
  const auto reasonFor = [](const std::string& body) {
    return verdictOn("uint", body, add(0)).reason;
  };
  EXPECT_THAT(reasonFor("  %result = add i32 %x, undef"),
              StartsWith("depends on unspecified values"));
  EXPECT_THAT(reasonFor("  store i32 %i, ptr addrspace(1) %xs\n  %result = add i32 %x, 1"),
              StartsWith("data race"));
  EXPECT_THAT(reasonFor("  %counter = getelementptr i32, ptr addrspace(1) %xs, i32 99\n"
                        "  %result = call i32 @air.atomic.global.add.u.i32(ptr addrspace(1) "
                        "%counter, i32 1, i32 0, i32 2, i1 true)"),
              StartsWith("depends on the order of threads"));
  EXPECT_THAT(reasonFor("  %result = call i32 @air.simd_sum.u.i32(i32 %x)"),
              StartsWith("one SIMD-group only"));
}

TEST(Runner, SearchesForInputsThatRunMoreBlocks) {
  const std::string body = R"(
  %isRare = icmp eq i32 %x, 12345
  br i1 %isRare, label %rare, label %done
rare:
  br label %done
done:
  %result = add i32 %x, 1)";
  EXPECT_THAT(verdictOn("uint", body, add(0)).reason, StartsWith("too few blocks ran: 2 of 3"));
  EXPECT_EQ(verdictOn("uint", body, add(0), "unused = 0").blocksRun, 3);
}

TEST(Hints, LaterSectionsWinAndSeeTheirGroups) {
  const Hints hints = readHints("a b = 1\n[_n([0-9]+)]\nb = up($1, 8) * -2 + a\n[other]\na = 5",
                                "sum_n20", "library");
  const Recipe recipe;
  const reference::Signature signature;
  EXPECT_EQ(Decisions(recipe, hints, signature).setting("b"), -5);
  EXPECT_THROW(readHints("a = 1 +", "", ""), std::invalid_argument);
  EXPECT_THROW(readHints("a = unknown(1, 2)", "", ""), std::invalid_argument);
}

TEST(Workers, SurviveACrashAndAHang) {
  std::vector<std::string> reasons(4);
  const auto work = [](size_t index) {
    if (index == 1)
      std::raise(SIGKILL);
    if (index == 2)
      std::this_thread::sleep_for(std::chrono::minutes(1));
    return Verdict{.reason = "ran"};
  };
  runInWorkers(4, {.processes = 2, .secondsPerEntry = 2}, work,
               [&](size_t index, const Verdict& verdict) { reasons[index] = verdict.reason; });
  EXPECT_THAT(reasons, testing::ElementsAre("ran", StartsWith("crashed"), "timed out", "ran"));
}

} // namespace
} // namespace metal2vulkan::differential
