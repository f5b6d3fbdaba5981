#include "compiler.h"
#include "nodes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ModuleSlotTracker.h>

#include <set>

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

Computed readComputed(const Compilation& compilation, const MDNode& node, unsigned index) {
  if (const auto* global = constantAt<GlobalVariable>(node, index))
    return {.value = 0, .variable = compilation.variables.lookup(global)};
  return {.value = numberAt(node, index), .variable = {}};
}

bool has(const MDNode& node, StringRef key) { return after(node, key) <= node.getNumOperands(); }

/// What parameters and results have in common. Their nodes differ in where that starts.
void readVariable(Compilation& compilation, const MDNode& node, unsigned start, uint32_t number,
                  ValueType type) {
  Parameter& parameter = compilation.program.signature.parameters[number];
  ParameterPlan& plan = compilation.program.parameters[number];
  if (textAt(node, start) == "air.function_constant") {
    plan.enabled = readComputed(compilation, *nodeAt(node, start + 1), 0);
    start += 2;
  }
  parameter.attribute = textAt(node, start).substr(4);
  if (parameter.attribute == "imageblock_data")
    parameter.imageblockOffset = numberAt(node, start + 1);
  if (parameter.attribute == "control_point")
    parameter.controlPoint = numberAt(node, start + 1);
  const bool isColor = parameter.attribute == "render_target";
  plan.index =
      readComputed(compilation, node, isColor ? start + 1 : after(node, "air.location_index"));
  if (isColor && numberAt(node, start + 2) != 0)
    throw Error("dual-source blending");
  if (isColor && !plan.index.variable)
    parameter.attachment = plan.index.value;

  parameter.element.name = textAt(node, after(node, "air.arg_name"));
  if (parameter.element.name.empty())
    parameter.element.name = parameter.attribute;
  parameter.element.typeName = textAt(node, after(node, "air.arg_type_name"));
  if (parameter.attribute == "vertex_output" || parameter.attribute == "fragment_input") {
    const StringRef key = textAt(node, start + 1);
    parameter.key = key.starts_with("air.") ? parameter.element.name : key;
  }
  if (isReal(type.scalar) && !has(node, "air.flat"))
    parameter.interpolation =
        has(node, "air.no_perspective") ? Interpolation::Linear : Interpolation::Perspective;
  parameter.type = type;
  plan.slot = {type, compilation.program.reserveFrame(uint64_t{8} * type.lanes)};
}

void readParameter(Compilation& compilation, const MDNode& node) {
  const uint32_t number = numberAt(node, 0);
  if (number >= compilation.kernel->arg_size())
    throw Error("a program-scope binding");
  Type* type = compilation.kernel->getArg(number)->getType();
  readVariable(compilation, node, 1, number, valueTypeOf(type));

  Signature& signature = compilation.program.signature;
  Parameter& parameter = signature.parameters[number];
  const auto space = static_cast<Space>(type->isPointerTy() ? type->getPointerAddressSpace() : 0);
  if (parameter.attribute == "buffer" || parameter.attribute == "indirect_buffer")
    parameter.role = space == Space::Threadgroup ? Role::Threadgroup : Role::Buffer;
  else if (parameter.attribute == "texture")
    parameter.role = Role::Texture;
  else if (parameter.attribute == "sampler")
    parameter.role = Role::Sampler;
  else if (signature.stage != Stage::Kernel && !type->isPointerTy() &&
           is_contained({"vertex_input", "fragment_input", "render_target", "imageblock_data",
                         "control_point"},
                        parameter.attribute))
    parameter.role = Role::Input;
  parameter.element.size = numberAt(node, after(node, "air.arg_type_size"));
  parameter.element.members = readMembers(nodeAt(node, after(node, "air.struct_type_info")));
  parameter.holdsSettings =
      space == Space::Constant || numberAt(node, after(node, "air.buffer_size")) != 0;
  if (parameter.element.typeName.starts_with("array<") && parameter.role != Role::Buffer)
    throw Error("an array of textures or samplers");

  if (parameter.role == Role::BuiltIn && !compilation.kernel->getArg(number)->use_empty())
    signature.usesSimdGroups |= StringRef(parameter.attribute).contains("simdgroup") ||
                                StringRef(parameter.attribute).contains("quad");
}

void readResults(Compilation& compilation, const MDNode& list) {
  Type* returned = compilation.kernel->getReturnType();
  const ArrayRef<Type*> types = returned->isStructTy() ? returned->subtypes() : ArrayRef(returned);
  if (list.getNumOperands() > types.size())
    throw Error("nested results");
  Program& program = compilation.program;
  for (const auto [node, type] : zip(list.operands(), types)) {
    program.signature.parameters.push_back({.role = Role::Output});
    program.parameters.emplace_back();
    readVariable(compilation, *cast<MDNode>(node), 0,
                 static_cast<uint32_t>(program.parameters.size() - 1), valueTypeOf(type));
    if (valueTypeOf(type).scalar == Scalar::None)
      throw Error("a result that is an array or a struct");
  }
}

void readConstants(Compilation& compilation) {
  const NamedMDNode* list = compilation.module.getNamedMetadata("air.function_constants");
  if (list == nullptr)
    return;
  for (const MDNode* node : list->operands()) {
    const auto* global = constantAt<GlobalVariable>(*node, 0);
    if (global == nullptr)
      continue;
    compilation.program.signature.constants.push_back({.name = textAt(*node, 2).str(),
                                                       .typeName = textAt(*node, 1).str(),
                                                       .index = numberAt(*node, 3),
                                                       .type = valueTypeOf(global->getValueType()),
                                                       .required = numberAt(*node, 4) != 0});
    compilation.program.constantVariables.push_back(compilation.variables.lookup(global));
  }
}

/// Collects the device buffer parameters that a pointer may come from.
void findParameters(const Compilation& compilation, const Value* pointer,
                    std::set<uint32_t>& found) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  for (const Value* object : objects) {
    const auto* argument = dyn_cast<Argument>(object);
    if (argument == nullptr)
      continue;
    if (argument->getParent() == compilation.kernel) {
      if (compilation.program.signature.parameters[argument->getArgNo()].role == Role::Buffer)
        found.insert(argument->getArgNo());
      continue;
    }
    for (const User* user : argument->getParent()->users())
      if (const auto* call = dyn_cast<CallInst>(user);
          call && is_contained(compilation.functions, call->getFunction()))
        findParameters(compilation, call->getArgOperand(argument->getArgNo()), found);
  }
}

void addPointerTests(const Compilation& compilation, const ICmpInst& test,
                     std::set<PointerTest>& tests) {
  std::set<uint32_t> left;
  std::set<uint32_t> right;
  findParameters(compilation, test.getOperand(0), left);
  findParameters(compilation, test.getOperand(1), right);
  for (const uint32_t first : left) {
    if (isa<ConstantPointerNull>(test.getOperand(1)))
      tests.insert({first, std::nullopt});
    for (const uint32_t second : right)
      if (first != second)
        tests.insert({std::max(first, second), std::min(first, second)});
  }
}

void readCode(Compilation& compilation) {
  Signature& signature = compilation.program.signature;
  std::set<PointerTest> tests;
  std::set<int64_t> values;
  ModuleSlotTracker labels(&compilation.module, false);
  for (Function* function : compilation.functions) {
    labels.incorporateFunction(*function);
    for (BasicBlock& block : *function)
      signature.blocks.push_back(
          function->getName().str() + ":" +
          (block.hasName() ? block.getName().str() : std::to_string(labels.getLocalSlot(&block))));
    for (Instruction& instruction : instructions(*function)) {
      if (isa<FPMathOperator>(instruction) && instruction.hasNoSignedZeros())
        signature.usesFastMath = true;
      if (const auto* test = dyn_cast<ICmpInst>(&instruction);
          test && test->getOperand(0)->getType()->isPointerTy())
        addPointerTests(compilation, *test, tests);
      if (const auto* choice = dyn_cast<SwitchInst>(&instruction))
        for (const auto& each : choice->cases())
          values.insert(each.getCaseValue()->getSExtValue());
      if (isa<ICmpInst>(instruction))
        if (const auto* value = dyn_cast<ConstantInt>(instruction.getOperand(1)))
          values.insert(value->getValue().trySExtValue().value_or(0));
      if (const auto* call = dyn_cast<CallInst>(&instruction)) {
        const StringRef name = call->getCalledOperand()->getName();
        signature.usesSimdGroups |= name.starts_with("air.simd") || name.starts_with("air.quad");
        signature.usesFastMath |= name.starts_with("air.fast_");
      }
    }
  }
  signature.testedValues.assign(values.begin(), values.end());
  signature.pointerTests.assign(tests.begin(), tests.end());
}

} // namespace

std::vector<Member> readMembers(const MDNode* node) {
  std::vector<Member> members;
  const MDNode* nested = nullptr;
  for (unsigned at = 0; node != nullptr && at < node->getNumOperands();) {
    if (const StringRef key = textAt(*node, at); !key.empty()) {
      if (key == "air.struct_type_info")
        nested = nodeAt(*node, at + 1);
      at += 2;
      continue;
    }
    members.push_back({.name = textAt(*node, at + 4).str(),
                       .typeName = textAt(*node, at + 3).str(),
                       .offset = numberAt(*node, at),
                       .size = numberAt(*node, at + 1),
                       .arrayLength = numberAt(*node, at + 2),
                       .members = readMembers(std::exchange(nested, nullptr))});
    at += 5;
  }
  return members;
}

ValueType valueTypeOf(Type* type) {
  if (type->isVoidTy())
    return {};
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const uint32_t lanes = vector != nullptr ? vector->getNumElements() : 1;
  const uint32_t bits = type->getScalarSizeInBits();
  switch (type->getScalarType()->getTypeID()) {
  case Type::HalfTyID:
    return {Scalar::Half, bits, lanes};
  case Type::BFloatTyID:
    return {Scalar::BFloat, bits, lanes};
  case Type::FloatTyID:
    return {Scalar::Float, bits, lanes};
  case Type::DoubleTyID:
    return {Scalar::Double, bits, lanes};
  case Type::PointerTyID:
    return {Scalar::Address, 64, lanes};
  case Type::IntegerTyID:
    for (const Scalar scalar : {Scalar::Int8, Scalar::Int16, Scalar::Int32, Scalar::Int64})
      if (bits <= 8 * byteSize(scalar))
        return {scalar, bits, lanes};
    return {};
  default:
    return {};
  }
}

std::vector<EntryNode> entryNodes(Module& module) {
  std::vector<EntryNode> entries;
  for (const auto& [name, stage] : {std::pair{"air.kernel", Stage::Kernel},
                                    {"air.vertex", Stage::Vertex},
                                    {"air.fragment", Stage::Fragment}})
    if (NamedMDNode* list = module.getNamedMetadata(name))
      for (MDNode* node : list->operands())
        if (auto* function = constantAt<Function>(*node, 0))
          entries.push_back({function, node, stage});
  return entries;
}

void readSignature(Compilation& compilation, const MDNode& kernelNode) {
  Program& program = compilation.program;
  program.signature.parameters.resize(compilation.kernel->arg_size());
  program.parameters.resize(compilation.kernel->arg_size());
  for (const MDOperand& input : nodeAt(kernelNode, 2)->operands())
    readParameter(compilation, *cast<MDNode>(input));
  readResults(compilation, *nodeAt(kernelNode, 1));
  for (unsigned index = 3; index < kernelNode.getNumOperands(); ++index) {
    const MDNode* node = nodeAt(kernelNode, index);
    if (node != nullptr && textAt(*node, 0) == "air.max_work_group_size")
      program.signature.maxThreads = numberAt(*node, 1);
    if (node != nullptr && textAt(*node, 0) == "air.patch")
      program.signature.patch = Patch{textAt(*node, 1) == "quad", std::max(numberAt(*node, 3), 1U)};
  }
  readConstants(compilation);
  readCode(compilation);
}

} // namespace metal2vulkan::reference
