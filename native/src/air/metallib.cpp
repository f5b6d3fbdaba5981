#include "air/metallib.h"

#include "support/errors.h"

#include <llvm/Support/Endian.h>

#include <map>

namespace metal2vulkan::air {
namespace {

using llvm::support::endian::read16le;
using llvm::support::endian::read32be;
using llvm::support::endian::read32le;
using llvm::support::endian::read64le;

constexpr size_t kHeaderSize = 88;
constexpr size_t kKindField = 10;
constexpr size_t kFileSizeField = 16;
constexpr size_t kFunctionListField = 24;
constexpr size_t kBitcodeField = 72;
constexpr char kCoreImageKind = 1;
constexpr size_t kHashSize = 32;

Diagnostic truncated(uint64_t present, uint64_t needed) {
  return makeError(code::kTruncated,
                   "the metallib is truncated: it has " + llvm::Twine(present) +
                       " bytes and needs at least " + llvm::Twine(needed),
                   "copy or download the whole file again");
}

Diagnostic damaged(const llvm::Twine& what) {
  return makeError(code::kInvalidContainer, "the metallib is damaged: " + what,
                   "copy it again in binary mode, or rebuild it");
}

std::optional<std::string_view> slice(std::string_view bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    return std::nullopt;
  return bytes.substr(offset, size);
}

struct Entry {
  FunctionInfo info;
  std::optional<uint64_t> offset;
  std::optional<uint64_t> size;
  std::string_view hash;
  std::optional<uint64_t> sourceOffset;
  std::string_view sourceArchive;
};

Failure readTag(std::string_view tag, std::string_view payload, Entry& entry) {
  const char* data = payload.data();
  if (tag == "NAME") {
    entry.info.name = payload.substr(0, payload.find('\0'));
  } else if (tag == "TYPE" && !payload.empty()) {
    const auto type = static_cast<uint8_t>(payload[0]);
    if (type > static_cast<uint8_t>(Stage::Object))
      return damaged("a function has the unknown type " + llvm::Twine(unsigned{type}));
    entry.info.stage = static_cast<Stage>(type);
  } else if (tag == "HASH" && payload.size() == kHashSize) {
    entry.hash = payload;
  } else if (tag == "MDSZ" && payload.size() >= 8) {
    entry.size = read64le(data);
  } else if (tag == "OFFT" && payload.size() >= 24) {
    entry.offset = read64le(data + 16);
  } else if (tag == "SOFF" && payload.size() >= 8) {
    entry.sourceOffset = read64le(data);
  } else if (tag == "VERS" && payload.size() >= 8) {
    entry.info.airVersion = {read16le(data), read16le(data + 2)};
    entry.info.languageVersion = {read16le(data + 4), read16le(data + 6)};
  }
  return std::nullopt;
}

Result<Entry> readEntry(std::string_view tags) {
  Entry entry;
  while (!tags.starts_with("ENDT")) {
    const auto payload = tags.size() < 6 ? std::nullopt : slice(tags, 6, read16le(&tags[4]));
    if (!payload)
      return damaged("a function's tags run past its entry");
    if (Failure failure = readTag(tags.substr(0, 4), *payload, entry))
      return *failure;
    tags.remove_prefix(6 + payload->size());
  }
  if (entry.info.name.empty() || !entry.offset)
    return damaged("a function has no name or no module");
  return entry;
}

Result<std::vector<Entry>> readFunctionList(std::string_view list) {
  if (list.size() < 4)
    return damaged("the function list lies outside the file");
  const uint32_t count = read32le(list.data());
  list.remove_prefix(4);
  std::vector<Entry> entries;
  while (entries.size() < count) {
    const uint32_t length = list.size() < 4 ? 0 : read32le(list.data());
    if (length < 4 || length > list.size())
      return damaged("entry " + llvm::Twine(entries.size()) + " of the function list is cut off");
    Result<Entry> entry = readEntry(list.substr(4, length - 4));
    if (!entry)
      return entry.error();
    entries.push_back(std::move(*entry));
    list.remove_prefix(length);
  }
  return entries;
}

/// The section of embedded sources, which a tag after the function list points to. Translation
/// does not need it, so a damaged one counts as none.
std::string_view findSources(std::string_view bytes, uint64_t tagsStart) {
  std::string_view tags = bytes.substr(std::min<uint64_t>(tagsStart, bytes.size()));
  while (tags.size() >= 6 && !tags.starts_with("ENDT")) {
    const auto payload = slice(tags, 6, read16le(&tags[4]));
    if (!payload)
      break;
    if ((tags.starts_with("HSRC") || tags.starts_with("HSRD")) && payload->size() >= 16)
      return slice(bytes, read64le(&payload->front()), read64le(&(*payload)[8])).value_or("");
    tags.remove_prefix(6 + payload->size());
  }
  return {};
}

/// A `SARC` tag has a length of four bytes, and holds a name and then the archive.
std::string_view archiveAt(std::string_view sources, uint64_t offset) {
  const auto head = slice(sources, offset, 8);
  if (!head || !head->starts_with("SARC"))
    return {};
  const llvm::StringRef payload = slice(sources, offset + 8, read32le(&(*head)[4])).value_or("");
  return payload.split('\0').second;
}

Result<Container> findModules(std::vector<Entry>& entries, std::string_view bitcode,
                              bool hashesHold) {
  // Functions may share a module. Without a recorded size, one ends where the next starts.
  std::map<uint64_t, std::optional<size_t>> moduleAt;
  for (const Entry& entry : entries)
    moduleAt.try_emplace(entry.offset.value_or(0));
  Container container;
  std::vector<ListedFunction>& functions = container.functions.emplace();
  for (Entry& entry : entries) {
    const auto place = moduleAt.find(entry.offset.value_or(0));
    auto& [offset, module] = *place;
    if (!module) {
      const auto next = std::next(place);
      const uint64_t end = next == moduleAt.end() ? bitcode.size() : next->first;
      // The oldest libraries have a stray byte after each module, which its hash leaves out.
      const auto bytes =
          slice(bitcode, offset, entry.size.value_or(llvm::alignDown(end - offset, 4)));
      if (!bytes)
        return damaged("the module of '" + entry.info.name + "' lies outside the file");
      module = container.modules.size();
      container.modules.push_back({.bytes = *bytes,
                                   .hash = hashesHold ? entry.hash : "",
                                   .sourceArchive = entry.sourceArchive});
    }
    functions.push_back({std::move(entry.info), module.value_or(0)});
  }
  return container;
}

} // namespace

Result<Container> readMetallib(std::string_view bytes) {
  if (bytes.size() < kHeaderSize)
    return truncated(bytes.size(), kHeaderSize);
  const auto field = [&](size_t offset) { return read64le(&bytes[offset]); };
  if (field(kFileSizeField) > bytes.size())
    return truncated(bytes.size(), field(kFileSizeField));
  const auto bitcode = slice(bytes, field(kBitcodeField), field(kBitcodeField + 8));
  if (!bitcode)
    return damaged("the bitcode section lies outside the file");
  const uint64_t listStart = std::min<uint64_t>(field(kFunctionListField), bytes.size());
  Result<std::vector<Entry>> entries = readFunctionList(bytes.substr(listStart));
  if (!entries)
    return entries.error();
  const std::string_view sources =
      findSources(bytes, listStart + 4 + field(kFunctionListField + 8));
  for (Entry& entry : *entries)
    if (entry.sourceOffset)
      entry.sourceArchive = archiveAt(sources, *entry.sourceOffset);
  return findModules(*entries, *bitcode, bytes[kKindField] != kCoreImageKind);
}

Result<Container> readUniversal(std::string_view bytes) {
  constexpr size_t kFirstRecord = 8;
  constexpr size_t kRecordSize = 20;
  constexpr uint32_t kAirCpuType = 0x01000017;
  if (bytes.size() < kFirstRecord)
    return truncated(bytes.size(), kFirstRecord);
  const uint64_t count = read32be(&bytes[4]);
  for (uint64_t index = 0; index < count; ++index) {
    const auto record = slice(bytes, kFirstRecord + index * kRecordSize, kRecordSize);
    if (!record)
      return truncated(bytes.size(), kFirstRecord + count * kRecordSize);
    if (read32be(record->data()) != kAirCpuType)
      continue;
    const uint64_t offset = read32be(record->data() + 8);
    const uint64_t size = read32be(record->data() + 12);
    const auto library = slice(bytes, offset, size);
    if (!library)
      return truncated(bytes.size(), offset + size);
    if (!library->starts_with("MTLB"))
      return damaged("its AIR slice is not a metallib");
    return readMetallib(*library);
  }
  return makeError(code::kNotMetal, "the universal file holds only native GPU code, and no AIR",
                   "use the metallib that it was built from");
}

} // namespace metal2vulkan::air
