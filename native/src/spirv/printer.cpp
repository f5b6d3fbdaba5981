#include "spirv/printer.h"

#include "spirv/arithmetic.h"
#include "spirv/capabilities.h"
#include "spirv/entry_point.h"
#include "spirv/groups.h"
#include "spirv/images.h"
#include "spirv/memory.h"
#include "spirv/ports.h"
#include "spirv/ray_queries.h"
#include "support/errors.h"

#include <llvm/ADT/STLExtras.h>

namespace metal2vulkan::spirv {
namespace {

using spv::Op;

// SPIR-V's universal limits.
constexpr size_t kMaxSwitchCases = 16'383;
constexpr Id kMaxIdBound = 4'194'303;
constexpr size_t kMaxGlobalVariables = 65'000;

class FunctionPrinter {
public:
  FunctionPrinter(Writer& writer, const ir::Module& module)
      : writer_(writer), module_(module), memory_(writer, module), ports_(writer, module),
        images_(writer, module), rays_(writer), variables_(module.variables.size()) {
    for (const ir::Function& function : module.functions) {
      functions_.push_back(writer.newId());
      if (module.functions.size() > 1)
        findSharedVariables(function);
    }
  }

  Id idOf(const ir::Function& function) const { return functions_[function.id]; }
  bool hasTooManyCases() const { return hasTooManyCases_; }

  std::vector<uint32_t> takeAirLines() { return std::move(airLines_); }

  void print(const ir::Function& function, Section& into) {
    const Id result = writer_.type(ir::kVoid);
    writer_.name(functions_[function.id], function.name);
    into.add(Op::OpFunction,
             {result, functions_[function.id], 0, writer_.sharedType(Op::OpTypeFunction, result)});
    into.add(Op::OpLabel, writer_.newId());
    isOpen_ = true;
    printRegion(function.body);
    if (isOpen_)
      writer_.code.add(Op::OpReturn, {});
    writer_.code.add(Op::OpFunctionEnd, {});
    continueWithLine(0);
    for (Section* part : {&locals_, &memory_.entryLocals, &writer_.code})
      into.append(std::exchange(*part, {}));
    if (module_.mapsLines) {
      airLines_.resize(into.words().size() - bodyLines_.size());
      llvm::append_range(airLines_, std::exchange(bodyLines_, {}));
    }
  }

private:
  struct Slot {
    Id id = 0;
    const ir::Function* user = nullptr;
    bool isShared = false;
  };

  void findSharedVariables(const ir::Function& function) {
    ir::walk(function.body, [&](const ir::Instruction& instruction) {
      if (instruction.op != ir::Op::Get && instruction.op != ir::Op::Set)
        return;
      Slot& slot = variables_[instruction.variable().id];
      slot.isShared |= slot.user && slot.user != &function;
      slot.user = &function;
    });
  }

  Id variableOf(const ir::Variable& variable) {
    Slot& slot = variables_[variable.id];
    if (slot.id != 0)
      return slot.id;
    const Id type = writer_.type(variable.type);
    if (slot.isShared)
      return slot.id = writer_.globalVariable(type, spv::StorageClass::Private);
    slot.id = writer_.newId();
    locals_.add(Op::OpVariable, {writer_.pointerTo(type, spv::StorageClass::Function), slot.id,
                                 word(spv::StorageClass::Function)});
    return slot.id;
  }

  void open(Id block) {
    writer_.code.add(Op::OpLabel, block);
    isOpen_ = true;
  }

  void jumpTo(Id block) {
    if (std::exchange(isOpen_, false))
      writer_.code.add(Op::OpBranch, block);
  }

  void printBranch(const ir::Instruction& branch) {
    const Id merge = writer_.newId();
    const bool isSwitch = branch.op == ir::Op::Switch;
    Words arms;
    for (const ir::Region& arm : branch.regions())
      arms.push_back(arm.empty() && !isSwitch ? merge : writer_.newId());
    Words operands{writer_.idOf(branch.operands[0])};
    if (isSwitch) {
      operands.push_back(arms.back());
      for (const auto [cases, arm] : llvm::zip(branch.construct().cases, arms))
        for (const uint32_t value : cases)
          operands.append({value, arm});
      hasTooManyCases_ |= operands.size() / 2 > kMaxSwitchCases;
    } else {
      operands.append(arms);
    }
    writer_.code.add(Op::OpSelectionMerge, {merge, 0});
    writer_.code.add(isSwitch ? Op::OpSwitch : Op::OpBranchConditional, operands);
    for (const auto [region, arm] : llvm::zip(branch.regions(), arms)) {
      if (arm == merge)
        continue;
      open(arm);
      printRegion(region);
      jumpTo(merge);
    }
    open(merge);
  }

  void printLoop(const ir::Instruction& loop) {
    const auto control =
        loop.literal != 0 ? spv::LoopControlMask::Unroll : spv::LoopControlMask::MaskNone;
    const Id header = writer_.newId();
    const Id start = writer_.newId();
    const Id repeat = writer_.newId();
    const Id outerExit = std::exchange(loopExit_, writer_.newId());
    jumpTo(header);
    open(header);
    writer_.code.add(Op::OpLoopMerge, {loopExit_, repeat, std::to_underlying(control)});
    jumpTo(start);
    open(start);
    printRegion(loop.regions().front());
    jumpTo(repeat);
    open(repeat);
    jumpTo(header);
    open(std::exchange(loopExit_, outerExit));
  }

  void printLaunch(const ir::Instruction& launch) {
    Words operands = writer_.idsOf(launch.operands);
    if (std::holds_alternative<ir::Resource*>(launch.subject))
      operands.push_back(memory_.payloadVariable(launch.resource()));
    writer_.code.add(Op::OpEmitMeshTasksEXT, operands);
    isOpen_ = false;
  }

  void printStatement(const ir::Instruction& instruction) {
    switch (instruction.op) {
    case ir::Op::Set:
      writer_.code.add(Op::OpStore,
                       {variableOf(instruction.variable()), writer_.idOf(instruction.operands[0])});
      break;
    case ir::Op::If:
    case ir::Op::Switch:
      printBranch(instruction);
      break;
    case ir::Op::Loop:
      printLoop(instruction);
      break;
    case ir::Op::Break:
      jumpTo(loopExit_);
      break;
    case ir::Op::Call:
      writer_.emit(Op::OpFunctionCall, writer_.type(ir::kVoid),
                   functions_[instruction.callee().id]);
      break;
    case ir::Op::Discard:
      writer_.require(spv::Capability::DemoteToHelperInvocation);
      writer_.code.add(Op::OpDemoteToHelperInvocation, {});
      break;
    case ir::Op::BeginOrdered:
      writer_.require(spv::Capability::FragmentShaderPixelInterlockEXT);
      writer_.code.add(Op::OpBeginInvocationInterlockEXT, {});
      break;
    case ir::Op::EndOrdered:
      writer_.code.add(Op::OpEndInvocationInterlockEXT, {});
      break;
    case ir::Op::Output:
      ports_.printOutput(instruction);
      break;
    case ir::Op::SetMeshSize:
      writer_.code.add(Op::OpSetMeshOutputsEXT, writer_.idsOf(instruction.operands));
      break;
    case ir::Op::LaunchMeshes:
      printLaunch(instruction);
      break;
    case ir::Op::Fence:
    case ir::Op::Barrier:
    case ir::Op::SubgroupBarrier:
      printBarrier(writer_, instruction, module_.stage);
      break;
    default:
      printValue(instruction);
    }
  }

  Id printValue(const ir::Instruction& instruction) {
    switch (instruction.op) {
    case ir::Op::Get:
      return writer_.emit(Op::OpLoad, writer_.type(instruction.type),
                          variableOf(instruction.variable()));
    case ir::Op::Input:
      return ports_.printInput(instruction);
    case ir::Op::Interpolate:
      return ports_.printInterpolation(instruction);
    case ir::Op::IsHelper:
      writer_.require(spv::Capability::DemoteToHelperInvocation);
      return writer_.emit(Op::OpIsHelperInvocationEXT, writer_.type(ir::kBool), {});
    case ir::Op::Hidden:
      return memory_.printHidden(instruction);
    case ir::Op::LoadElement:
    case ir::Op::StoreElement:
    case ir::Op::AtomicElement:
      return memory_.printAccess(instruction);
    case ir::Op::MatrixLoad:
    case ir::Op::MatrixStore:
      return memory_.printMatrixAccess(instruction);
    case ir::Op::MatrixProduct:
      return writer_.emit(Op::OpCooperativeMatrixMulAddKHR, writer_.type(instruction.type),
                          writer_.idsOf(instruction.operands));
    case ir::Op::RayBegin:
    case ir::Op::RayProceed:
    case ir::Op::RayGet:
    case ir::Op::RayCommit:
    case ir::Op::RayEnd:
      return rays_.print(instruction);
    case ir::Op::SubgroupShuffle:
    case ir::Op::SubgroupBallot:
    case ir::Op::SubgroupReduce:
      return printSubgroupOperation(writer_, instruction);
    default:
      return instruction.operands[0]->type == ir::kHandle ? images_.print(instruction)
                                                          : printArithmetic(writer_, instruction);
    }
  }

  /// Gives the current line to the words so far, and this one to those that follow.
  void continueWithLine(uint32_t airLine) {
    if (module_.mapsLines)
      bodyLines_.resize(writer_.code.words().size(), std::exchange(airLine_, airLine));
  }

  void printRegion(const ir::Region& region) {
    for (const ir::Instruction* instruction : region) {
      continueWithLine(instruction->airLine);
      if (instruction->type.isVoid())
        printStatement(*instruction);
      else
        writer_.define(*instruction, printValue(*instruction));
    }
    continueWithLine(0);
  }

  Writer& writer_;
  const ir::Module& module_;
  MemoryPrinter memory_;
  PortPrinter ports_;
  ImagePrinter images_;
  RayQueryPrinter rays_;
  std::vector<Id> functions_;
  std::vector<Slot> variables_;
  Section locals_;
  /// The AIR line of each word: of the functions so far, and of the current body.
  std::vector<uint32_t> airLines_;
  std::vector<uint32_t> bodyLines_;
  uint32_t airLine_ = 0;
  Id loopExit_ = 0;
  /// Whether the current block still lacks its branch.
  bool isOpen_ = false;
  bool hasTooManyCases_ = false;
};

} // namespace

Result<Printed> print(const ir::Module& module, const Options& options) {
  Writer writer(module);
  writer.require(spv::Capability::Shader);
  for (const ir::Instruction* instruction : module.overrides)
    writer.define(*instruction, printOverride(writer, *instruction));
  Section functions;
  std::vector<const ir::Function*> earlierStages;
  if (module.patch)
    earlierStages = {module.patch->vertexStage, module.patch->controlStage};
  // A printer of its own gives each stage its own variables.
  std::vector<Id> earlierIds;
  for (const ir::Function* stage : earlierStages) {
    FunctionPrinter printer(writer, module);
    printer.print(*stage, functions);
    earlierIds.push_back(printer.idOf(*stage));
    declareEntryPoint(writer,
                      stage == earlierStages.front() ? spv::ExecutionModel::Vertex
                                                     : spv::ExecutionModel::TessellationControl,
                      earlierIds.back());
  }
  FunctionPrinter printer(writer, module);
  for (const ir::Function& function : module.functions)
    if (!llvm::is_contained(earlierStages, &function))
      printer.print(function, functions);
  writer.code = std::move(functions);
  if (printer.hasTooManyCases() || writer.interface.size() > kMaxGlobalVariables ||
      writer.newId() > kMaxIdBound)
    return makeError(code::kTooLarge, "the function is larger than SPIR-V allows",
                     "split the shader");

  Printed printed{.airLines = printer.takeAirLines()};
  printEntryPoint(writer, module, printer.idOf(module.functions.front()), options,
                  printed.requirements);
  if (module.patch)
    writer.entryPoint.add(
        Op::OpExecutionMode,
        {earlierIds.back(), word(spv::ExecutionMode::OutputVertices), module.patch->controlPoints});
  printed.words = writer.finish(describeCapabilities(writer.capabilities(), printed.requirements));
  return printed;
}

} // namespace metal2vulkan::spirv
