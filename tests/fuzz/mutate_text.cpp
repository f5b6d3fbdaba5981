// Replaces a word of LLVM text by another of its kind, in one place or everywhere.

#include "mutator.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::fuzz {
namespace {

using llvm::StringRef;

constexpr const char* kStems[] = {
#define INTRINSIC(id, stem, operands, family) stem,
#define ALIAS(id, stem, operands, family) stem,
#include "air/intrinsics.def"
};

/// Each word of a line may stand for the others.
constexpr const char* kSynonyms[] = {
    "0 1 2 3 4 5 8 16 31 32 33 64 256 1024 65536 2147483647 4294967296 -1 -4 -2147483648 undef",
    "undef poison zeroinitializer null true false",
    "add sub mul udiv sdiv urem srem shl lshr ashr and or xor",
    "fadd fsub fmul fdiv frem",
    "zext sext trunc bitcast fptoui fptosi uitofp sitofp fpext fptrunc ptrtoint inttoptr",
    "global constant",
    "!air.kernel !air.vertex !air.fragment !air.mesh !air.object !air.visible !air.intersection",
    "!air.visible !air.ci",
};

constexpr StringRef kAttributes =
    "buffer indirect_buffer texture sampler location_index function_constant struct_type_info "
    "indirect_argument indirect_constant buffer_size arg_type_size read write read_write sample "
    "raster_order_group stage_in vertex_input vertex_output fragment_input render_target position "
    "point_size point_coord clip_distance depth stencil sample_mask sample_id front_facing flat "
    "centroid no_perspective invariant render_target_array_index viewport_array_index vertex_id "
    "instance_id base_vertex primitive_id barycentric_coord amplification_id threads_per_grid "
    "thread_position_in_grid thread_index_in_threadgroup thread_index_in_simdgroup "
    "simdgroup_index_in_threadgroup threads_per_threadgroup max_work_group_size "
    "patch patch_id patch_input patch_control_point_input position_in_patch mesh payload point "
    "line "
    "triangle mesh_grid_properties mesh_vertex_data mesh_primitive_data primitive_culled "
    "imageblock "
    "imageblock_data imageblock_data_size imageblock_master pixel_position_in_tile pixels_per_tile "
    "visible_input visible_output visible_function_table intersection_function_table distance "
    "instance_acceleration_structure primitive_acceleration_structure accept_intersection "
    "command_buffer";
constexpr StringRef kTypeNames =
    "bool char4 ushort2 int uint3 long half4 float float3 packed_float3 float4x4 sampler";
constexpr StringRef kShapes = "1d 1d_array 2d 2d_array 2d_ms 2d_ms_array 3d cube cube_array";
constexpr StringRef kSuffixes = "s u f i8 i32 i64 f16 f32 v2i32 v4f32 v4f16 sat global local rtz";

std::string wordOf(StringRef list, Random& random) {
  return random.among(llvm::to_vector(llvm::split(list, ' '))).str();
}

/// The length of the word, string or vector type at the front, or zero.
size_t wordLength(StringRef text) {
  if (text.starts_with("!\""))
    return std::min(text.find('"', 2), text.size() - 1) + 1;
  if (text.size() > 1 && text[0] == '<' && llvm::isDigit(text[1]))
    return std::min(text.find('>'), text.size() - 1) + 1;
  return text
      .take_while([](char it) { return llvm::isAlnum(it) || StringRef("%@!_.-").contains(it); })
      .size();
}

std::vector<StringRef> wordsOf(StringRef text, Part part) {
  std::vector<StringRef> words;
  for (StringRef line : llvm::split(text, '\n')) {
    if (line.starts_with(';') || line.starts_with("target ") || line.starts_with("attributes ") ||
        (part == Part::Metadata && !line.starts_with('!')))
      continue;
    while (!line.empty()) {
      const size_t length = wordLength(line);
      if (length > 0)
        words.push_back(line.take_front(length));
      line = line.drop_front(std::max<size_t>(length, 1));
    }
  }
  return words;
}

bool isType(StringRef word) {
  return word.starts_with('<') || llvm::is_contained({"half", "bfloat", "float"}, word) ||
         (word.size() > 1 && word[0] == 'i' && llvm::isDigit(word[1]));
}

bool isIntrinsic(StringRef word) { return word.starts_with("@air.") || word.starts_with("@llvm."); }

std::string otherIntrinsic(StringRef name, Random& random) {
  auto parts = llvm::to_vector_of<std::string>(llvm::split(name, '.'));
  if (random.oneIn(3)) {
    parts[std::min(2 + random.below(3), parts.size() - 1)] = wordOf(kSuffixes, random);
  } else if (const size_t kind = std::min(parts[1].find("_texture_"), parts[1].find("_depth_"));
             kind == std::string::npos) {
    parts[0] = "@air";
    parts[1] = random.among(kStems);
  } else if (random.oneIn(2)) {
    parts[1].replace(0, kind, random.among(kStems));
  } else {
    parts[1].resize(kind);
    parts[1] += wordOf("_texture_ _depth_", random);
    parts[1] += wordOf(kShapes, random);
  }
  return llvm::join(parts, ".");
}

std::string otherString(StringRef word, Random& random) {
  if (word.starts_with("!\"air."))
    return "air." + wordOf(kAttributes, random);
  if (random.oneIn(2))
    return random.oneIn(8) ? "" : wordOf(kTypeNames, random);
  std::string texture = wordOf("texture depth", random);
  texture += wordOf(kShapes, random);
  texture += "<" + wordOf("float half int ushort ulong", random);
  texture += ", " + wordOf("sample read write read_write", random) + ">";
  return random.oneIn(4) ? "array<" + texture + ", 3>" : texture;
}

/// Empty for a word that has no kin.
std::string otherWord(StringRef word, llvm::ArrayRef<StringRef> all, Random& random) {
  if (isType(word))
    return randomType(random);
  if (isIntrinsic(word))
    return otherIntrinsic(word, random);
  if (word.starts_with("!\"") && !random.oneIn(4))
    return "!\"" + otherString(word, random) + '"';
  if (llvm::isDigit(word.back()) && !StringRef("%@!").contains(word[0]))
    return wordOf(kSynonyms[0], random);
  for (const StringRef line : llvm::reverse(kSynonyms))
    if (llvm::is_contained(llvm::split(line, ' '), word))
      return wordOf(line, random);
  if (!StringRef("%@!").contains(word[0]))
    return {};
  if (word[0] == '%' && random.oneIn(4))
    return wordOf(random.oneIn(2) ? kSynonyms[0] : kSynonyms[1], random);
  return random.among(llvm::filter_to_vector(all, [&](StringRef it) { return it[0] == word[0]; }))
      .str();
}

/// Drops or doubles the item of a list that starts before `word`.
void changeItem(std::string& text, StringRef word, Random& random) {
  const size_t start = text.find_last_of(",\n", word.data() - text.data());
  if (start == std::string::npos)
    return;
  const size_t length = text.find_first_of(text[start] == ',' ? ",})\n" : "\n", start + 1) - start;
  const std::string item = text.substr(start, length);
  text.replace(start, length, random.oneIn(2) ? "" : item + item);
}

} // namespace

void mutateText(std::string& text, Part part, Random& random) {
  const std::vector<StringRef> words = wordsOf(text, part);
  for (size_t attempt = 0; attempt < words.size(); ++attempt) {
    const StringRef chosen = random.among(words);
    if (random.oneIn(16))
      return changeItem(text, chosen, random);
    // Most of a small module is metadata, which has its own target.
    const bool isMetadata = text[text.rfind('\n', chosen.data() - text.data()) + 1] == '!';
    if (part == Part::Code && isMetadata && !random.oneIn(8))
      continue;
    const std::string replacement = otherWord(chosen, words, random);
    if (replacement.empty())
      continue;
    const bool everywhere = isType(chosen) || isIntrinsic(chosen);
    std::string result = text;
    for (const StringRef word : llvm::reverse(words))
      if (word.data() == chosen.data() || (everywhere && word == chosen))
        result.replace(word.data() - text.data(), word.size(), replacement);
    text = std::move(result);
    return;
  }
}

} // namespace metal2vulkan::fuzz
