#include "air/container.h"
#include "air/reader.h"

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA256.h>

namespace metal2vulkan::air {
namespace {

std::string littleEndian(uint64_t value, size_t bytes) {
  std::string text;
  for (size_t index = 0; index < bytes; ++index)
    text += static_cast<char>(value >> (8 * index));
  return text;
}

std::string bigEndian(uint32_t value) {
  const std::string text = littleEndian(value, 4);
  return {text.rbegin(), text.rend()};
}

std::string tag(const std::string& name, const std::string& payload) {
  return name + littleEndian(payload.size(), 2) + payload;
}

struct Format {
  bool hasModuleSizes = true;
  std::string afterEachModule;
};

/// A library of kernels that are called `k0`, `k1` and so on.
std::string metallib(const std::vector<std::string>& modules, const Format& format = {}) {
  constexpr size_t kHeaderSize = 88;
  std::string list = littleEndian(modules.size(), 4);
  std::string bitcode;
  for (const auto [index, module] : llvm::enumerate(modules)) {
    const auto hash = llvm::SHA256::hash(llvm::arrayRefFromStringRef(module));
    const std::string tags =
        tag("NAME", "k" + std::to_string(index) + '\0') + tag("TYPE", "\2") +
        tag("HASH", llvm::toStringRef(hash).str()) +
        (format.hasModuleSizes ? tag("MDSZ", littleEndian(module.size(), 8)) : "") +
        tag("OFFT", std::string(16, '\0') + littleEndian(bitcode.size(), 8)) + "ENDT";
    list += littleEndian(tags.size() + 4, 4) + tags;
    bitcode += module + format.afterEachModule;
  }
  const size_t bitcodeStart = kHeaderSize + list.size();
  return "MTLB" + std::string(12, '\0') + littleEndian(bitcodeStart + bitcode.size(), 8) +
         littleEndian(kHeaderSize, 8) + littleEndian(list.size() - 4, 8) + std::string(32, '\0') +
         littleEndian(bitcodeStart, 8) + littleEndian(bitcode.size(), 8) + list + bitcode;
}

std::string universal(uint32_t cpuType, const std::string& slice) {
  return "\xCB\xFE\xBA\xBE" + bigEndian(1) + bigEndian(cpuType) + bigEndian(0) + bigEndian(28) +
         bigEndian(slice.size()) + bigEndian(0) + slice;
}

/// Those whose hashes hold.
std::vector<std::string> modulesOf(const std::string& bytes) {
  const Result<Container> container = readContainer(bytes);
  std::vector<std::string> modules;
  if (container)
    for (const ModuleSource& module : container->modules)
      if (!checkHash(module))
        modules.emplace_back(module.bytes);
  return modules;
}

std::string refusalOf(const std::string& bytes) {
  const Result<Container> container = readContainer(bytes);
  return container ? "" : container.error().code;
}

std::vector<std::string> twoModules() { return {"first module", "next"}; }

TEST(Container, FindsEachModuleOfAMetallib) {
  EXPECT_EQ(modulesOf(metallib(twoModules())), twoModules());
  EXPECT_EQ(modulesOf(metallib(twoModules(), {.hasModuleSizes = false})), twoModules());
}

TEST(Container, LeavesOutTheStrayBytesOfTheOldestFormat) {
  EXPECT_EQ(modulesOf(metallib(twoModules(), {.hasModuleSizes = false, .afterEachModule = "!"})),
            twoModules());
}

TEST(Container, AChangedModuleFailsItsHash) {
  std::string bytes = metallib(twoModules());
  bytes.back() = '?';
  EXPECT_THAT(modulesOf(bytes), testing::ElementsAre("first module"));
}

TEST(Container, TakesTheAirSliceOfAUniversalFile) {
  EXPECT_EQ(modulesOf(universal(0x01000017, metallib(twoModules()))), twoModules());
  EXPECT_EQ(refusalOf(universal(0x01000013, "native code")), "not-metal");
}

TEST(Container, EveryTruncationIsNamed) {
  for (const std::string& whole :
       {metallib(twoModules()), universal(0x01000017, metallib({"air!"}))})
    for (size_t length = 4; length < whole.size(); ++length)
      EXPECT_EQ(refusalOf(whole.substr(0, length)), "truncated") << length;
}

TEST(Container, NoDamagedByteGivesAModuleOutsideTheFile) {
  const std::string whole = metallib(twoModules());
  for (size_t index = 0; index < whole.size(); ++index) {
    std::string bytes = whole;
    bytes[index] = '\xFF';
    const Result<Container> container = readContainer(bytes);
    if (!container)
      continue;
    for (const ModuleSource& module : container->modules) {
      EXPECT_GE(module.bytes.begin(), bytes.data()) << index;
      EXPECT_LE(module.bytes.end(), bytes.data() + bytes.size()) << index;
    }
  }
}

TEST(Container, SplitsAListingAtItsHeadings) {
  EXPECT_THAT(modulesOf("0x10 -- a:\ndefine a\n0x20 -- b:\ndefine b\n"),
              testing::ElementsAre("define a\n", "define b\n"));
}

TEST(Container, NamesTheCauseOfAMistake) {
  EXPECT_THAT(readContainer("shaders.metallib").error().message, testing::HasSubstr("name"));
  EXPECT_THAT(readContainer("; a\rdefine b\r").error().message, testing::HasSubstr("carriage"));
}

TEST(Container, NamesWhatElseAnInputIs) {
  EXPECT_EQ(refusalOf("#include <metal_stdlib>\n"), "msl-source");
  EXPECT_EQ(refusalOf("\xFF\xFE"
                      "d"),
            "invalid-text");
  EXPECT_EQ(refusalOf("version https://git-lfs.github.com/spec/v1\n"), "not-metal");
}

} // namespace
} // namespace metal2vulkan::air
