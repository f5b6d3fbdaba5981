#include "wgsl/printer.h"

#include "ir/text.h"
#include "ir/texture_access.h"
#include "support/errors.h"
#include "wgsl/folder.h"
#include "wgsl/operators.h"
#include "wgsl/ports.h"
#include "wgsl/textures.h"
#include "wgsl/variables.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringExtras.h>

namespace metal2vulkan::wgsl {
namespace {

using ir::Combine;
using ir::Op;

/// WGSL allows 127 nested statements, and Tint counts a construct and its block as two.
constexpr unsigned kMaxDepth = 60;
constexpr size_t kMaxParameters = 255;

bool isWgslType(ir::Type type) {
  return type.isFloat() ? type.kind == ir::Kind::Float : !type.isInt() || type.bits == 32;
}

class Printer {
public:
  explicit Printer(const ir::Module& module)
      : module_(module), globals_(module), variables_(module), folder_(module, globals_, lines_),
        variableCodes_(module.variables.size()) {}

  Result<Printed> run() {
    declareResources();
    std::string functions;
    for (const ir::Function& function : llvm::reverse(module_.functions))
      printFunction(function, functions);
    if (failure_)
      return *failure_;
    Printed printed{.text = llvm::StringRef(globals_.text() + functions).ltrim().str(),
                    .entryPoint = globals_.nameOf(module_.functions.front()),
                    .overrides = globals_.overrideNames(),
                    .extensions = globals_.extensions,
                    .languageFeatures = globals_.languageFeatures};
    printed.lineMap = mapLines(printed.text, functions.size());
    return printed;
  }

private:
  void declareResources() {
    llvm::DenseSet<const ir::Resource*> usedByCallees;
    for (const ir::Function& callee : llvm::drop_begin(module_.functions))
      ir::walk(callee.body, [&](const ir::Instruction& access) {
        if (std::holds_alternative<ir::Resource*>(access.subject))
          usedByCallees.insert(&access.resource());
      });
    std::vector<const ir::Resource*> global;
    for (const ir::Resource& resource : module_.resources) {
      const bool isLocal =
          resource.kind == ir::ResourceKind::Thread && !usedByCallees.contains(&resource);
      if (resource.used && resource.webgpu.hasOwnBinding())
        (isLocal ? locals_ : global).push_back(&resource);
    }
    std::ranges::stable_sort(global, {}, [](const ir::Resource* it) {
      return it->isDescriptor() ? it->binding : UINT32_MAX;
    });
    for (const ir::Resource* resource : global)
      globals_.declare(*resource);
  }

  /// The functions, which had this many bytes, end the text.
  std::vector<LinePair> mapLines(llvm::StringRef text, size_t functionBytes) {
    llvm::sort(origins_);
    origins_.erase(llvm::unique(origins_), origins_.end());
    std::vector<LinePair> pairs;
    uint32_t line = 1;
    size_t counted = 0;
    for (const auto [offset, airLine] : origins_) {
      const size_t start = text.size() - (functionBytes - offset);
      line += static_cast<uint32_t>(text.slice(std::exchange(counted, start), start).count('\n'));
      pairs.push_back({airLine, line});
    }
    return pairs;
  }

  void printFunction(const ir::Function& function, std::string& into) {
    const bool isEntry = function.id == 0;
    std::string head = isEntry ? startEntryPoint() : startCallee(function);
    printRegion(function.body);
    if (isEntry && !result_.empty())
      lines_.add("return " + result_ + ";");
    into += "\n" + head + " {\n";
    for (const auto& [airLine, offset] : std::exchange(lines_.origins, {}))
      origins_.emplace_back(into.size() + offset, airLine);
    into += std::exchange(lines_.text, {}) + "}\n";
  }

  std::string startCallee(const ir::Function& function) {
    std::vector<std::string> parameters;
    for (const auto& [id, isAssigned] : variables_.parametersOf(function)) {
      const std::string name = globals_.names.numbered("p");
      const std::string type = nameOf(module_.variables[id].type);
      parameters.push_back(name + ": " + (isAssigned ? "ptr<function, " + type + ">" : type));
      variableCodes_[id] = isAssigned ? Code{"*" + name, Precedence::Unary} : Code{name};
    }
    if (parameters.size() > kMaxParameters)
      refuseAsTooLarge("a function takes and gives more values");
    return "fn " + call(globals_.nameOf(function), parameters).text;
  }

  std::string stageAttributes() {
    if (module_.stage != Stage::Kernel)
      return module_.stage == Stage::Vertex ? "@vertex" : "@fragment";
    std::vector<std::string> size;
    for (ir::Value extent : module_.workgroupSize)
      size.push_back(globals_.codeOf(*extent).text);
    return "@compute " + call("@workgroup_size", size).text;
  }

  std::string startEntryPoint() {
    std::string inputs;
    std::string outputs;
    for (const ir::Port& port : module_.ports) {
      if (!port.used)
        continue;
      const std::string declaration = declarationOf(port, module_, globals_);
      if (declaration.empty())
        failure_ = internalError("WGSL lacks a built-in that no pass has refused");
      (port.output ? outputs : inputs) += "  " + declaration + ",\n";
    }
    const ir::Function& entry = module_.functions.front();
    std::string head = stageAttributes() + "\nfn " + globals_.nameOf(entry) +
                       (inputs.empty() ? "()" : "(\n" + inputs + ")");
    if (!outputs.empty()) {
      const std::string type = globals_.names.unique("Outputs");
      result_ = globals_.names.unique("out");
      head = "struct " + type + " {\n" + outputs + "}\n\n" + head + " -> " + type;
      lines_.add("var " + result_ + ": " + type + ";");
    }
    for (const ir::Resource* local : locals_)
      lines_.add("var " + globals_.nameOf(*local) + ": " + globals_.typeOf(*local) + ";");
    for (const auto& shared : variables_.parametersOf(entry))
      lines_.add(declare(module_.variables[shared.first]) + ": " +
                 nameOf(module_.variables[shared.first].type) + ";");
    return head;
  }

  std::string declare(const ir::Variable& variable) {
    variableCodes_[variable.id] = {globals_.names.numbered("v")};
    return "var " + variableCodes_[variable.id].text;
  }

  void refuseAsTooLarge(const char* what) {
    failure_ =
        makeError(code::kTooLarge, llvm::Twine(what) + " than WGSL allows", "split the shader");
  }

  void printRegion(const ir::Region& region) {
    for (const ir::Instruction* instruction : region) {
      if (failure_)
        return;
      checkTypes(*instruction);
      const auto operands = folder_.take(*instruction);
      const bool isStatement = instruction->type.isVoid() || instruction->op == Op::AtomicElement;
      if (isStatement)
        folder_.startStatement(*instruction);
      const bool initializes = declareVariables(*instruction);
      if (isStatement)
        folder_.attribute(*instruction);
      if (initializes)
        lines_.add(declare(instruction->variable()) + " = " + operands[0].text + ";");
      else if (isStatement)
        printStatement(*instruction, operands);
      else
        folder_.define(*instruction, spell(*instruction, operands));
    }
  }

  /// Leaves out the variable that the instruction assigns, and says if there was one.
  bool declareVariables(const ir::Instruction& instruction) {
    if (instruction.op == Op::Set)
      return !variables_.declaredAt(instruction).empty();
    for (const ir::Variable* variable : variables_.declaredAt(instruction))
      lines_.add(declare(*variable) + ": " + nameOf(variable->type) + ";");
    return false;
  }

  void checkTypes(const ir::Instruction& instruction) {
    const auto check = [&](ir::Type type) {
      if (!isWgslType(type))
        failure_ = internalError("WGSL lacks a type of " + ir::toText(instruction));
      if (type.scalar() == ir::kF16)
        globals_.extensions.insert("f16");
    };
    check(instruction.type);
    for (ir::Value operand : instruction.operands)
      check(operand->type);
  }

  void printBlock(const std::string& head, const ir::Region& region) {
    lines_.add(head + " {");
    if (++lines_.depth > kMaxDepth)
      refuseAsTooLarge("branches and loops nest deeper");
    printRegion(region);
    --lines_.depth;
  }

  void printBranch(const ir::Instruction& branch, const Code& condition) {
    const auto arms = branch.regions();
    if (arms[0].empty()) {
      const bool isNegated =
          condition.precedence == Precedence::Unary && condition.text.starts_with('!');
      printBlock("if " + (isNegated ? condition.text.substr(1)
                                    : "!" + condition.atMost(Precedence::Primary)),
                 arms[1]);
    } else {
      printBlock("if " + condition.text, arms[0]);
      if (!arms[1].empty())
        printBlock("} else", arms[1]);
    }
    lines_.add("}");
  }

  void printSwitch(const ir::Instruction& choice, const Code& selector) {
    lines_.add("switch " + selector.text + " {");
    ++lines_.depth;
    for (const auto [cases, arm] : llvm::zip(choice.construct().cases, choice.regions())) {
      std::vector<std::string> values;
      for (const uint32_t value : cases)
        values.push_back(laneLiteral(ir::kI32, value));
      printBlock("case " + llvm::join(values, ", "), arm);
      lines_.add("}");
    }
    printBlock("default", choice.regions().back());
    lines_.add("}");
    --lines_.depth;
    lines_.add("}");
  }

  void printCall(const ir::Function& callee) {
    std::vector<std::string> arguments;
    for (const auto& [id, isAssigned] : variables_.parametersOf(callee)) {
      const std::string& own = variableCodes_[id].text;
      const std::string pointer = own.starts_with('*') ? own.substr(1) : "&" + own;
      arguments.push_back(isAssigned ? pointer : own);
    }
    lines_.add(call(globals_.nameOf(callee), arguments).text + ";");
  }

  void printOutput(const ir::Instruction& output, const Code& value) {
    const ir::Port& port = output.port();
    std::string place = result_ + "." + globals_.nameOf(port);
    if (port.builtin == ir::Builtin::ClipDistance)
      place += "[" + std::to_string(output.literal) + "]";
    const bool isSigned = port.isSigned && port.builtin == ir::Builtin::None;
    lines_.add(place + " = " + (isSigned ? toSigned(value, port.type) : value).text + ";");
  }

  void printBarrier(ir::MemoryOrdering ordering) {
    lines_.add("workgroupBarrier();");
    if (ordering.buffers)
      lines_.add("storageBarrier();");
    if (ordering.textures)
      lines_.add("textureBarrier();");
  }

  std::string elementOf(const ir::Instruction& access, const Code& index) {
    const ir::Value given = access.operands[0];
    return globals_.nameOf(access.resource()) + "[" +
           (given->isConstant() ? std::to_string(given->literal) : index.text) + "]";
  }

  void printAtomic(const ir::Instruction& atomic, llvm::ArrayRef<Code> operands) {
    const Combine how = atomic.payload<ir::AtomicAccess>().combine;
    const std::string pointer = "&" + elementOf(atomic, operands[0]);
    if (how != Combine::CompareExchange) {
      constexpr std::array kNames{"Add", "Sub", "",   "Min", "Max", "", "",        "",
                                  "",    "And", "Or", "Xor", "",    "", "Exchange"};
      Code code = call(std::string("atomic") + kNames.at(static_cast<size_t>(how)),
                       {pointer, operands[1].text});
      if (folder_.isUsed(atomic))
        folder_.define(atomic, std::move(code));
      else
        lines_.add(code.text + ";");
      return;
    }
    // The IR's exchange fails only when it finds another value.
    const std::string found = globals_.names.numbered("found");
    const std::string attempt = globals_.names.numbered("attempt");
    lines_.add("var " + found + ": u32;");
    lines_.add("loop {");
    lines_.add(
        "  let " + attempt + " = " +
        call("atomicCompareExchangeWeak", {pointer, operands[2].text, operands[1].text}).text +
        ";");
    lines_.add("  " + found + " = " + attempt + ".old_value;");
    lines_.add("  if " + attempt + ".exchanged || " + found + " != " + operands[2].text +
               " { break; }");
    lines_.add("}");
    folder_.defineAs(atomic, found);
  }

  void printStatement(const ir::Instruction& statement, llvm::ArrayRef<Code> operands) {
    switch (statement.op) {
    case Op::Set:
      return lines_.add(variableCodes_[statement.variable().id].text + " = " + operands[0].text +
                        ";");
    case Op::If:
      return printBranch(statement, operands[0]);
    case Op::Switch:
      return printSwitch(statement, operands[0]);
    case Op::Loop:
      printBlock("loop", statement.regions().front());
      return lines_.add("}");
    case Op::Break:
      return lines_.add("break;");
    case Op::Discard:
      return lines_.add("discard;");
    case Op::Call:
      return printCall(statement.callee());
    case Op::Output:
      return printOutput(statement, operands[0]);
    case Op::Barrier:
      return printBarrier(statement.payload<ir::MemoryOrdering>());
    case Op::AtomicElement:
      return printAtomic(statement, operands);
    case Op::StoreElement:
      if (const std::string element = elementOf(statement, operands[0]);
          statement.resource().webgpu.atomic)
        lines_.add(call("atomicStore", {"&" + element, operands[1].text}).text + ";");
      else
        lines_.add(element + " = " + operands[1].text + ";");
      return;
    default:
      lines_.add(spell(statement, operands).text + ";");
    }
  }

  Code spell(const ir::Instruction& value, llvm::ArrayRef<Code> operands) {
    switch (value.op) {
    case Op::Get:
      return variableCodes_[value.variable().id];
    case Op::Hidden:
      return {globals_.nameOf(value.payload<ir::HiddenWord>())};
    case Op::Input: {
      const Code name{globals_.nameOf(value.port())};
      return value.port().isSigned ? fromSigned(name, value.type) : name;
    }
    case Op::LoadElement: {
      const std::string element = elementOf(value, operands[0]);
      if (value.flags.isBroadcast)
        return call("workgroupUniformLoad", "&" + element);
      return value.resource().webgpu.atomic ? call("atomicLoad", "&" + element) : Code{element};
    }
    default:
      break;
    }
    Code code =
        (ir::takesTexture(value) ? spellTextureAccess : spellOperation)(value, operands, globals_);
    if (code.text.empty())
      failure_ = internalError("WGSL cannot say " + ir::toText(value));
    return code;
  }

  const ir::Module& module_;
  Globals globals_;
  Variables variables_;
  Lines lines_;
  Folder folder_;
  /// How the current function says each variable.
  std::vector<Code> variableCodes_;
  /// The thread's arrays that only the entry point uses.
  std::vector<const ir::Resource*> locals_;
  /// The variable that collects the entry point's outputs.
  std::string result_;
  /// Offsets in the text of the functions, with an AIR line that the line there comes from.
  std::vector<std::pair<size_t, uint32_t>> origins_;
  Failure failure_;
};

} // namespace

Result<Printed> print(const ir::Module& module) { return Printer(module).run(); }

} // namespace metal2vulkan::wgsl
