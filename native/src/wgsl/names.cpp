#include "wgsl/names.h"

#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::wgsl {
namespace {

constexpr size_t kMaxLength = 200;

/// Keywords, reserved words, and what is predeclared and must not be shadowed. Each has a space on
/// both sides.
constexpr llvm::StringLiteral kReserved =
    " alias break case const const_assert continue continuing default diagnostic discard else "
    "enable false fn for if let loop override requires return struct switch true var while "
    "NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await "
    "become binding_array cast catch class co_await co_return co_yield coherent column_major "
    "common compile compile_fragment concept const_cast consteval constexpr constinit crate "
    "debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends "
    "extern external fallthrough filter final finally friend from fxgroup get goto groupshared "
    "highp impl implements import inline instanceof interface layout lowp macro macro_rules match "
    "mediump meta mod module move mut mutable namespace new nil noexcept noinline nointerpolation "
    "non_coherent noncoherent noperspective null nullptr of operator package packoffset partition "
    "pass patch pixelfragment precise precision premerge priv protected pub public readonly ref "
    "regardless register reinterpret_cast require resource restrict self set shared sizeof smooth "
    "snorm static static_assert static_cast std subroutine super target template this "
    "thread_local throw trait try type typedef typeid typename typeof union unless unorm unsafe "
    "unsized use using varying virtual volatile wgsl where with writeonly yield "
    "array atomic bool f16 f32 i32 u32 ptr sampler sampler_comparison vec2 vec3 vec4 "
    "vec2f vec3f vec4f vec2h vec3h vec4h vec2i vec3i vec4i vec2u vec3u vec4u "
    "function private workgroup uniform storage read write read_write "
    "texture_2d texture_2d_array texture_3d texture_cube texture_cube_array "
    "texture_multisampled_2d texture_depth_2d texture_depth_2d_array texture_depth_cube "
    "texture_depth_cube_array texture_storage_2d texture_storage_2d_array texture_storage_3d "
    "abs all any bitcast ceil cos countOneBits dot dpdx dpdy exp exp2 firstLeadingBit floor fma "
    "inverseSqrt log log2 max min pow reverseBits round select sin sqrt trunc "
    "atomicAdd atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin "
    "atomicOr atomicStore atomicSub atomicXor storageBarrier textureBarrier workgroupBarrier "
    "workgroupUniformLoad subgroupAdd subgroupAnd subgroupBallot subgroupExclusiveAdd "
    "subgroupExclusiveMul subgroupInclusiveAdd subgroupInclusiveMul subgroupMax subgroupMin "
    "subgroupMul subgroupOr subgroupShuffle subgroupXor textureDimensions textureGather "
    "textureGatherCompare textureLoad textureNumLayers textureNumLevels textureNumSamples "
    "textureSample textureSampleBias textureSampleCompare textureSampleCompareLevel "
    "textureSampleGrad textureSampleLevel textureStore ";

/// The names of texel formats are predeclared too.
bool looksLikeFormat(llvm::StringRef name) {
  const llvm::StringRef rest = name.ltrim("rgba");
  return rest.size() < name.size() && !rest.empty() && llvm::isDigit(rest.front()) &&
         (name.ends_with("norm") || name.ends_with("int") || name.ends_with("float"));
}

} // namespace

std::string Names::unique(llvm::StringRef wanted) {
  std::string name = wanted.take_front(kMaxLength).str();
  std::ranges::replace_if(name, [](char letter) { return !llvm::isAlnum(letter); }, '_');
  if (name.empty() || name == "_" || name.starts_with("__") || llvm::isDigit(name.front()))
    name.insert(0, "x");
  if (kReserved.contains(" " + name + " ") || looksLikeFormat(name))
    name += '_';
  return taken_.try_emplace(name).second ? name : numbered(name.ends_with('_') ? name : name + '_');
}

std::string Names::numbered(llvm::StringRef stem) {
  while (true) {
    std::string name = stem.str() + std::to_string(++taken_[(stem + "#").str()]);
    if (taken_.try_emplace(name).second)
      return name;
  }
}

llvm::StringRef unmangled(llvm::StringRef symbol) {
  llvm::StringRef rest = symbol;
  if (!rest.consume_front("_Z"))
    return symbol;
  size_t length = 0;
  // A function's local ends the symbol, after the function's own name and an `E`.
  for (size_t at = rest.find('E'); rest.starts_with('Z') && at != llvm::StringRef::npos;
       at = rest.find('E', at + 1))
    if (llvm::StringRef last = rest.drop_front(at + 1).split('.').first;
        !last.consumeInteger(10, length) && length == last.size())
      return last;
  const bool isNested = rest.starts_with('N');
  llvm::StringRef name = symbol;
  for (rest = rest.ltrim("ZNKL"); !rest.consumeInteger(10, length);
       rest = rest.substr(length).ltrim('L')) {
    name = rest.take_front(length);
    if (!isNested)
      break;
  }
  return name;
}

} // namespace metal2vulkan::wgsl
