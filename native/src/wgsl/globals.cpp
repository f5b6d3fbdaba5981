#include "wgsl/globals.h"

#include "passes/webgpu/literals.h"
#include "reflect/reflection.h"
#include "wgsl/operators.h"
#include "wgsl/ports.h"
#include "wgsl/textures.h"

#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::wgsl {
namespace {

using ir::ResourceKind;

constexpr size_t kLineLength = 100;

std::string placeOf(uint32_t set, uint32_t binding) {
  return "@group(" + std::to_string(set) + ") @binding(" + std::to_string(binding) + ") ";
}

std::string suffixOf(size_t lane, size_t count) {
  return count == 1 ? "" : std::string{'_', "xyzw"[lane]};
}

} // namespace

Globals::Globals(const ir::Module& module)
    : module_(module), resources_(module.resources.size()), ports_(module.ports.size()) {
  functions_.push_back(names.unique(module.name));
  for (const ir::Resource& resource : module.resources)
    if (resource.used && resource.kind != ResourceKind::Thread && !resource.webgpu.sharedWith)
      resources_[resource.id] = names.unique(unmangled(resource.name));
  nameOverrides();
  // The outputs are members of a structure, where only they can collide.
  Names members;
  for (const ir::Port& port : module.ports)
    if (port.used)
      ports_[port.id] = (port.output ? members : names).unique(wantedNameOf(port, module));
  for (const ir::Function& function : llvm::drop_begin(module.functions))
    functions_.push_back(names.unique(unmangled(function.name)));
  for (const ir::Resource& resource : module.resources)
    if (resource.used && resource.kind == ResourceKind::Thread)
      resources_[resource.id] = names.numbered("local");
  if (module.hiddenBuffer)
    declareHiddenBuffer(*module.hiddenBuffer);
}

void Globals::nameOverrides() {
  for (const ir::FunctionConstant& constant : module_.constants) {
    for (const auto [lane, id] : llvm::enumerate(constant.ids))
      wantedOverrideNames_[id] = names.unique(constant.name + suffixOf(lane, constant.ids.size()));
    wantedOverrideNames_[constant.definedId] = names.unique(constant.name + "_defined");
  }
  for (uint32_t axis = 0; axis < 3; ++axis)
    wantedOverrideNames_[axis] = names.unique("threadgroup_size" + suffixOf(axis, 3));
  for (const ir::Resource& memory : module_.resources)
    if (memory.specializedSize && memory.specializedSize->op == ir::Op::Override)
      wantedOverrideNames_[memory.specializedSize->literal] = names.unique(memory.name + "_bytes");
}

void Globals::declareHiddenBuffer(const ir::HiddenBuffer& buffer) {
  const std::string variable = names.unique("hidden");
  const std::string type = names.unique("Hidden");
  Names members;
  std::string packed;
  for (const ir::Resource& resource : module_.resources) {
    if (!resource.webgpu.packedOffset)
      continue;
    const std::string member = members.unique(resource.name);
    packed += "  " + member + ": " + typeOf(resource) + ",\n";
    resources_[resource.id] = variable + "." + member;
  }
  hiddenText_ = "struct " + type + " {\n";
  for (const auto [index, value] : llvm::enumerate(module_.hiddenValues)) {
    for (uint32_t word = 0; value.used && word < value.words; ++word) {
      const std::string slot = value.metalIndex ? "_" + std::to_string(*value.metalIndex) : "";
      const std::string member =
          members.unique(reflect::roleNameOf(value.role) + slot + suffixOf(word, value.words));
      hiddenText_ += "  " + member + ": u32,\n";
      hiddenWords_[{index, word}] = variable + "." + member;
    }
  }
  hiddenText_ += packed + "}\n" + placeOf(buffer.set, buffer.binding) + "var<uniform> " + variable +
                 ": " + type + ";\n";
}

Code Globals::codeOf(const ir::Instruction& value) {
  if (value.isConstant())
    return literal(value);
  if (value.op == ir::Op::Handle)
    return {nameOf(value.resource())};
  if (const auto known = overrides_.find(&value); known != overrides_.end())
    return known->second;
  llvm::SmallVector<Code, 3> operands;
  for (const ir::Instruction* operand : value.operands)
    operands.push_back(codeOf(*operand));
  if (value.op != ir::Op::Override)
    return overrides_[&value] = spellOperation(value, operands, *this);

  const auto id = static_cast<uint32_t>(value.literal);
  const std::string& name = overrideNames_[id] = wantedOverrideNames_.at(id);
  const bool isSigned =
      value.type.isInt() &&
      llvm::any_of(module_.constants, [&](const ir::FunctionConstant& constant) {
        return llvm::is_contained(constant.ids, id) && !constant.typeName.starts_with('u');
      });
  overrideText_ += "override " + name + ": " + wgsl::nameOf(value.type, isSigned) + " = " +
                   (isSigned ? operands[0].signedText : operands[0].text) + ";\n";
  return overrides_[&value] = isSigned ? fromSigned({name}, value.type) : Code{name};
}

const std::string& Globals::helper(const std::string& name, const std::string& rest) {
  std::string& given = helpers_[name];
  if (given.empty()) {
    given = names.unique(name);
    helperText_ += "\nfn " + given + rest;
  }
  return given;
}

std::string Globals::typeOf(const ir::Resource& memory) {
  const std::string element =
      memory.webgpu.atomic ? "atomic<u32>" : wgsl::nameOf(memory.elementType);
  if (memory.kind == ResourceKind::Buffer && !memory.uniformBuffer)
    return "array<" + element + ">";
  const ir::Instruction& count = *memory.elementCount;
  return "array<" + element + ", " +
         (count.isConstant() ? std::to_string(count.literal)
                             : codeOf(count).atMost(Precedence::Primary)) +
         ">";
}

std::string Globals::contentsOf(const ir::Resource& table) {
  const ir::Type element = table.elementType;
  std::string text;
  size_t column = kLineLength;
  for (size_t index = 0; index < table.elementCount->literal; ++index) {
    llvm::SmallVector<std::string, 4> values;
    for (size_t lane = 0; lane < element.lanes; ++lane) {
      const size_t offset = index * llvm::bit_ceil(element.bytes()) + lane * element.laneBytes();
      values.push_back(
          laneLiteral(element.scalar(), passes::webgpu::bitsAt(table, offset, element.scalar())));
    }
    const std::string item =
        " " + (element.isVector() ? call(wgsl::nameOf(element), values).text : values[0]) + ",";
    if (column + item.size() > kLineLength) {
      text += "\n ";
      column = 1;
    }
    text += item;
    column += item.size();
  }
  return typeOf(table) + "(" + text + "\n)";
}

void Globals::declare(const ir::Resource& resource) {
  const std::string& name = nameOf(resource);
  std::string text = resource.isDescriptor() ? placeOf(resource.set, resource.binding) : "";
  switch (resource.kind) {
  case ResourceKind::Buffer:
    if (resource.uniformBuffer)
      text += "var<uniform> ";
    else
      text += resource.written ? "var<storage, read_write> " : "var<storage, read> ";
    text += name + ": " + typeOf(resource);
    break;
  case ResourceKind::Texture:
  case ResourceKind::Sampler:
    text += "var " + name + ": " + handleTypeOf(resource);
    break;
  case ResourceKind::Table:
    text = "const " + name + " = " + contentsOf(resource);
    break;
  default:
    text = (resource.kind == ResourceKind::Thread ? "var<private> " : "var<workgroup> ") + name +
           ": " + typeOf(resource);
  }
  resourceText_ += text + ";\n";
}

std::string Globals::text() const {
  std::string directives;
  for (const std::string& extension : extensions)
    directives += "enable " + extension + ";\n";
  for (const std::string& feature : languageFeatures)
    directives += "requires " + feature + ";\n";
  for (const std::string& rule : ignoredRules)
    directives += "diagnostic(off, " + rule + ");\n";
  llvm::SmallVector<llvm::StringRef, 4> parts{directives, overrideText_, hiddenText_,
                                              resourceText_};
  llvm::erase(parts, "");
  return llvm::join(parts, "\n") + helperText_;
}

} // namespace metal2vulkan::wgsl
