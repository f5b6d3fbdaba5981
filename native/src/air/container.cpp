#include "air/container.h"

#include "air/metallib.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace metal2vulkan::air {
namespace {

constexpr std::string_view kInputs = "give a .metallib, an .air file or AIR as .ll text";

bool anyLineStartsWith(llvm::StringRef text, std::initializer_list<llvm::StringRef> openings) {
  return llvm::any_of(llvm::split(text, '\n'), [&](llvm::StringRef line) {
    line = line.ltrim();
    return llvm::any_of(openings, [&](auto opening) { return line.starts_with(opening); });
  });
}

/// `metal-objdump` heads each module of a library with a line such as `0x00000005c0 -- name:`.
Container splitListing(llvm::StringRef text) {
  Container container;
  unsigned lineNumber = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    ++lineNumber;
    if (!line.starts_with("0x") || !line.contains(" -- "))
      continue;
    if (!container.modules.empty()) {
      std::string_view& previous = container.modules.back().bytes;
      previous = previous.substr(0, line.data() - previous.data());
    }
    const llvm::StringRef rest = text.substr(line.end() - text.begin() + 1);
    container.modules.push_back({.bytes = rest, .isText = true, .linesBefore = lineNumber});
  }
  if (container.modules.empty())
    container.modules.push_back({.bytes = text, .isText = true});
  return container;
}

Result<Container> readText(llvm::StringRef text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return makeError(code::kInvalidText, "the input is UTF-16 text", "save it as UTF-8");
  text.consume_front("\xEF\xBB\xBF");
  if (text.starts_with("version https://git-lfs"))
    return makeError(code::kNotMetal, "the input is a Git LFS pointer, not the file itself",
                     "run 'git lfs pull'");
  const bool isLlvmText =
      anyLineStartsWith(text, {"define ", "target triple", "source_filename", "!air."});
  if (isLlvmText && text.contains('\0'))
    return makeError(code::kNotMetal, "the input holds LLVM text, but also a zero byte",
                     "unpack it if it is an archive, or remove that byte");
  if (!text.contains('\0')) {
    if (!text.trim().contains('\n') &&
        llvm::is_contained({"metallib", "air", "ll"}, text.trim().rsplit('.').second))
      return makeError(code::kNotMetal, "the input is the name of a file",
                       "give the file's contents instead");
    if (text.contains('\r') && !text.contains('\n'))
      return makeError(code::kInvalidText, "the input's lines end in a lone carriage return",
                       "save it with LF or CRLF line ends");
    if (isLlvmText)
      return splitListing(text);
    if (text.contains("metal_stdlib") || text.contains("namespace metal") ||
        anyLineStartsWith(text, {"kernel ", "vertex ", "fragment ", "[["}))
      return makeError(code::kMslSource, "the input is MSL source, not a compiled Metal shader",
                       "compile it first, with 'xcrun metal -c shader.metal -o shader.air'");
  }
  return makeError(code::kNotMetal, "the input is not a compiled Metal shader", kInputs);
}

Result<Container> readWrappedBitcode(std::string_view bytes) {
  using llvm::support::endian::read32le;
  constexpr size_t kWrapperSize = 20;
  const uint64_t needed = bytes.size() < kWrapperSize
                              ? kWrapperSize
                              : uint64_t{read32le(&bytes[8])} + read32le(&bytes[12]);
  if (bytes.size() < needed)
    return makeError(code::kTruncated,
                     "the AIR file is truncated: it has " + llvm::Twine(bytes.size()) +
                         " bytes and needs at least " + llvm::Twine(needed),
                     "copy or download the whole file again");
  return Container{.modules = {{.bytes = bytes}}};
}

} // namespace

Result<Container> readContainer(std::string_view bytes) {
  if (bytes.empty())
    return makeError(code::kNotMetal, "the input is empty", kInputs);
  if (bytes.starts_with("MTLB"))
    return readMetallib(bytes);
  if (bytes.starts_with("\xCB\xFE\xBA\xBE"))
    return readUniversal(bytes);
  if (bytes.starts_with("\xDE\xC0\x17\x0B"))
    return readWrappedBitcode(bytes);
  if (bytes.starts_with("BC\xC0\xDE"))
    return Container{.modules = {{.bytes = bytes}}};
  return readText(bytes);
}

} // namespace metal2vulkan::air
