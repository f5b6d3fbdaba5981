// Apple's GPUs load four words from any multiple of 4, so AIR neither merges neighbouring loads nor
// aligns its vectors. Other GPUs are fast only where Vulkan's 16-byte alignment lets them do so.

#include "ir/expr.h"
#include "ir/rewrite.h"
#include "passes/memory.h"
#include "passes/offsets.h"

#include <llvm/ADT/MapVector.h>

#include <map>

namespace metal2vulkan::passes {
namespace {

using ir::Op;
using ir::Value;

constexpr uint32_t kVectorBytes = 16;
/// Vectors that are loaded behind a test stay in registers until they are used.
constexpr size_t kMaxVectors = 8;

/// The loads that read within one aligned vector.
struct Vector {
  ir::Values loads;
  std::bitset<4> words;
  Value loaded = nullptr;
};

/// What straight code loads at constant distances from one offset.
struct Neighbours {
  ir::Resource* buffer = nullptr;
  bool isProvenAligned = false;
  std::map<int32_t, Vector> vectors;
};

struct Place {
  Value base = nullptr;
  int32_t vector = 0;
  unsigned lane = 0;
  bool isWordAligned = false;
};

Place placeOf(const ir::Instruction& load) {
  const auto [base, constant] = splitOffset(load.operands[0]);
  const uint32_t within = static_cast<uint32_t>(constant) % kVectorBytes;
  return {base, constant - static_cast<int32_t>(within), within / 4, within % 4 == 0};
}

bool isMergeable(const ir::Instruction& instruction) {
  if (instruction.op != Op::Load || instruction.flags.isVolatile || instruction.type.bits != 32)
    return false;
  const ir::Resource& memory = instruction.resource();
  const Place place = placeOf(instruction);
  return memory.kind == ir::ResourceKind::Buffer && !memory.constantSpace && place.base &&
         place.isWordAligned && instruction.literal >= 4 &&
         (instruction.literal < kVectorBytes || instruction.type.lanes < 4) &&
         place.lane + instruction.type.lanes <= 4;
}

/// Whether a later load must not move before it. Any two buffers may be the same memory.
bool separatesLoads(const ir::Instruction& instruction) {
  if (instruction.op == Op::Store)
    return instruction.resource().isExternalMemory();
  const ir::Effect effect = infoOf(instruction.op).effect;
  return effect == ir::Effect::Control ||
         (effect == ir::Effect::Write && instruction.op != Op::Set);
}

class Merger {
public:
  explicit Merger(ir::Module& module) : module_(module), rewriter_(module) {}

  void run() {
    for (const ir::Function& function : module_.functions)
      plan(function.body, false);
    if (neighboursOf_.empty())
      return;
    rewriter_.run([&](ir::Instruction& instruction) {
      Neighbours* neighbours = neighboursOf_.lookup(&instruction);
      return neighbours ? wordsOf(instruction, *neighbours) : &instruction;
    });
  }

private:
  using Open = llvm::MapVector<std::pair<ir::Resource*, Value>, Neighbours>;

  void plan(const ir::Region& region, bool isInLoop) {
    Open open;
    for (Value instruction : region) {
      if (isMergeable(*instruction)) {
        const Place place = placeOf(*instruction);
        Vector& vector = open[{&instruction->resource(), place.base}].vectors[place.vector];
        vector.loads.push_back(instruction);
        vector.words |= ((1U << instruction->type.lanes) - 1) << place.lane;
      } else if (separatesLoads(*instruction)) {
        close(open, isInLoop);
      }
      for (const ir::Region& inner : instruction->regions())
        plan(inner, isInLoop || instruction->op == Op::Loop);
    }
    close(open, isInLoop);
  }

  void close(Open& open, bool isInLoop) {
    for (auto& [key, neighbours] : open.takeVector()) {
      // No word is loaded that the shader does not load.
      std::erase_if(neighbours.vectors, [](const auto& it) { return !it.second.words.all(); });
      if (neighbours.vectors.empty())
        continue;
      neighbours.buffer = key.first;
      neighbours.isProvenAligned = isAligned(key.second, proven_, Strides::Any);
      if (!neighbours.isProvenAligned && (!isInLoop || neighbours.vectors.size() > kMaxVectors ||
                                          !isAligned(key.second, likely_, Strides::Round)))
        continue;
      Neighbours& kept = planned_.emplace_back(std::move(neighbours));
      for (const auto& [position, vector] : kept.vectors)
        for (Value load : vector.loads)
          neighboursOf_[load] = &kept;
    }
  }

  bool isAligned(Value offset, std::optional<KnownMultiples>& multiples, Strides strides) {
    if (!multiples)
      multiples.emplace(module_, strides);
    return multiples->of(offset) >= kVectorBytes;
  }

  Value loadVector(const Neighbours& neighbours, Value base, int32_t position, uint32_t alignment) {
    ir::Builder& builder = rewriter_.builder();
    const Vector& vector = neighbours.vectors.at(position);
    const ir::Flags flags = std::exchange(builder.flags, vector.loads.front()->operands[0]->flags);
    Value offset = ir::Expr(builder, base) + position;
    builder.flags = flags;
    return builder.load(typeOf(vector), *neighbours.buffer, offset, alignment);
  }

  static ir::Type typeOf(const Vector& vector) { return vector.loads.front()->type.withLanes(4); }

  void loadAllBehindTest(Neighbours& neighbours, Value base) {
    ir::Builder& builder = rewriter_.builder();
    llvm::SmallVector<std::pair<int32_t, ir::Variable*>, kMaxVectors> variables;
    for (const auto& [position, vector] : neighbours.vectors)
      variables.emplace_back(position, &module_.addVariable(typeOf(vector)));
    const auto loadAll = [&](uint32_t alignment) {
      for (const auto [position, variable] : variables)
        builder.set(*variable, loadVector(neighbours, base, position, alignment));
    };
    builder.ifElse(
        ir::Expr(builder, base) % kVectorBytes == 0, [&] { loadAll(kVectorBytes); },
        [&] { loadAll(4); });
    for (const auto [position, variable] : variables)
      neighbours.vectors.at(position).loaded = builder.get(*variable);
  }

  Value wordsOf(const ir::Instruction& load, Neighbours& neighbours) {
    const Place place = placeOf(load);
    Vector& vector = neighbours.vectors.at(place.vector);
    if (!vector.loaded && neighbours.isProvenAligned)
      vector.loaded = loadVector(neighbours, place.base, place.vector, kVectorBytes);
    else if (!vector.loaded)
      loadAllBehindTest(neighbours, place.base);
    ir::Builder& builder = rewriter_.builder();
    const auto lanes = llvm::to_vector(llvm::seq(place.lane, place.lane + load.type.lanes));
    return builder.cast(Op::Bitcast, load.type, builder.swizzle(vector.loaded, lanes));
  }

  ir::Module& module_;
  ir::Rewriter rewriter_;
  std::optional<KnownMultiples> proven_;
  std::optional<KnownMultiples> likely_;
  std::deque<Neighbours> planned_;
  llvm::DenseMap<Value, Neighbours*> neighboursOf_;
};

} // namespace

void mergeLoads(ir::Module& module) { Merger(module).run(); }

} // namespace metal2vulkan::passes
