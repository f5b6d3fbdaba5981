#include "compiler.h"
#include "nodes.h"

using namespace llvm;

namespace metal2vulkan::reference {
namespace {

using Operands = SmallVector<Metadata*>;

constexpr StringLiteral kImageblock = "air.imageblock_data";
constexpr StringLiteral kControlPoints = "air.patch_control_point_input";

bool has(const Metadata* node, StringRef role) {
  return after(*cast<MDNode>(node), role) <= cast<MDNode>(node)->getNumOperands();
}

/// Moves an entry point's code into a function with other parameters and results.
class Flattener {
public:
  explicit Flattener(const EntryNode& entry)
      : entry_(entry), old_(*entry.function), builder_(old_.getContext()) {}

  EntryNode run() {
    for (const MDOperand& input : nodeAt(*entry_.node, 2)->operands())
      planInput(*cast<MDNode>(input));
    planResults();
    Type* result =
        splitsResults_ ? StructType::get(old_.getContext(), resultTypes_) : old_.getReturnType();
    Function* flat = Function::Create(FunctionType::get(result, parameterTypes_, false),
                                      Function::ExternalLinkage, "", old_.getParent());
    flat->takeName(&old_);
    flat->splice(flat->begin(), &old_);
    for (const Input& input : inputs_)
      connect(input, *flat);
    for (BasicBlock& block : *flat)
      if (auto* exit = dyn_cast<ReturnInst>(block.getTerminator()); exit && splitsResults_)
        splitResults(*exit, result);

    Operands operands(entry_.node->operands());
    operands[1] = node(resultNodes_);
    operands[2] = node(parameterNodes_);
    return {flat, node(operands), entry_.stage};
  }

private:
  struct Input {
    const MDNode* node;
    /// Its first parameter in the new function.
    unsigned first;
  };

  Metadata* text(StringRef word) { return MDString::get(old_.getContext(), word); }
  Metadata* number(uint32_t value) { return ConstantAsMetadata::get(builder_.getInt32(value)); }
  MDNode* node(ArrayRef<Metadata*> operands) { return MDNode::get(old_.getContext(), operands); }

  void addParameter(Type* type, Operands description) {
    description.insert(description.begin(), number(parameterTypes_.size()));
    parameterTypes_.push_back(type);
    parameterNodes_.push_back(node(description));
  }

  /// One for each element of the struct.
  std::vector<Operands> describeMembers(const MDNode& data, Type* type) {
    const std::vector<Member> members =
        readMembers(nodeAt(data, after(data, "air.struct_type_info")));
    const std::vector<Member> master =
        readMembers(nodeAt(data, after(data, "air.imageblock_master")));
    if (has(&data, "air.function_constant") || !type->isStructTy() ||
        type->getStructNumElements() != members.size() ||
        any_of(type->subtypes(), [](Type* member) { return member->isAggregateType(); }))
      throw Error("an imageblock that is optional, or has members that are not numbers");
    std::vector<Operands> descriptions;
    for (const Member& member : members) {
      const auto whole = find_if(master, [&](const Member& it) { return it.name == member.name; });
      descriptions.push_back({text(kImageblock),
                              number(whole == master.end() ? member.offset : whole->offset),
                              text("air.arg_type_name"), text(member.typeName),
                              text("air.arg_name"), text(member.name)});
    }
    return descriptions;
  }

  static Function* readerOf(const MDNode& points) {
    return constantAt<Function>(*nodeAt(points, after(points, kControlPoints)), 1);
  }

  [[nodiscard]] uint32_t controlPoints() const {
    for (unsigned index = 3; index < entry_.node->getNumOperands(); ++index)
      if (const MDNode* patch = nodeAt(*entry_.node, index); patch && has(patch, "air.patch"))
        if (const uint32_t count = numberAt(*patch, 3); count >= 1 && count <= 32)
          return count;
    throw Error("a patch that does not give its number of control points");
  }

  void planControlPoints(const MDNode& points) {
    const Function* reader = readerOf(points);
    if (reader == nullptr)
      return;
    for (uint32_t point = 0; point < controlPoints(); ++point) {
      for (const auto [index, type] : enumerate(reader->getReturnType()->subtypes())) {
        const MDNode* attribute = nodeAt(points, after(points, kControlPoints) + 1 + index);
        if (attribute == nullptr || has(attribute, "air.function_constant"))
          throw Error("a control point with an optional attribute");
        Operands description{text("air.control_point"), number(point)};
        append_range(description, attribute->operands());
        addParameter(type, description);
      }
    }
  }

  void planInput(const MDNode& input) {
    if (numberAt(input, 0) >= old_.arg_size())
      throw Error("a program-scope binding");
    inputs_.push_back({&input, static_cast<unsigned>(parameterTypes_.size())});
    Type* type = old_.getArg(numberAt(input, 0))->getType();
    if (has(&input, kControlPoints)) {
      planControlPoints(input);
    } else if (has(&input, kImageblock)) {
      for (const auto [description, member] : zip(describeMembers(input, type), type->subtypes()))
        addParameter(member, description);
    } else {
      addParameter(type, Operands(input.operands().drop_front()));
    }
  }

  void planResults() {
    const auto results = nodeAt(*entry_.node, 1)->operands();
    splitsResults_ = any_of(results, [](const Metadata* it) { return has(it, kImageblock); });
    if (!splitsResults_) {
      append_range(resultNodes_, results);
      return;
    }
    for (const auto [result, type] : zip(results, old_.getReturnType()->subtypes())) {
      if (!has(result, kImageblock)) {
        resultNodes_.push_back(result);
        resultTypes_.push_back(type);
        continue;
      }
      for (const Operands& description : describeMembers(*cast<MDNode>(result), type))
        resultNodes_.push_back(node(description));
      append_range(resultTypes_, type->subtypes());
    }
  }

  Value* gather(Type* type, Function& flat, unsigned first) {
    Value* whole = UndefValue::get(type);
    for (unsigned member = 0; member < type->getStructNumElements(); ++member)
      whole = builder_.CreateInsertValue(whole, flat.getArg(first + member), member);
    return whole;
  }

  void replaceReads(Function& reader, Function& flat, unsigned first) {
    Type* type = reader.getReturnType();
    const unsigned attributes = type->getStructNumElements();
    for (User* user : make_early_inc_range(reader.users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (call == nullptr || call->getFunction() != &flat)
        continue;
      builder_.SetInsertPoint(call);
      Value* chosen = UndefValue::get(type);
      for (unsigned attribute = 0; attribute < attributes; ++attribute) {
        Value* value = UndefValue::get(type->getStructElementType(attribute));
        for (uint32_t point = 0; point < controlPoints(); ++point)
          value = builder_.CreateSelect(
              builder_.CreateICmpEQ(call->getArgOperand(0), builder_.getInt32(point)),
              flat.getArg(first + (point * attributes) + attribute), value);
        chosen = builder_.CreateInsertValue(chosen, value, attribute);
      }
      call->replaceAllUsesWith(chosen);
      call->eraseFromParent();
    }
  }

  void connect(const Input& input, Function& flat) {
    Argument* argument = old_.getArg(numberAt(*input.node, 0));
    builder_.SetInsertPoint(flat.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (has(input.node, kControlPoints)) {
      argument->replaceAllUsesWith(Constant::getNullValue(argument->getType()));
      if (Function* reader = readerOf(*input.node))
        replaceReads(*reader, flat, input.first);
    } else if (has(input.node, kImageblock)) {
      argument->replaceAllUsesWith(gather(argument->getType(), flat, input.first));
    } else {
      argument->replaceAllUsesWith(flat.getArg(input.first));
    }
  }

  void splitResults(ReturnInst& exit, Type* type) {
    builder_.SetInsertPoint(&exit);
    Value* flat = UndefValue::get(type);
    unsigned next = 0;
    for (const auto [index, result] : enumerate(nodeAt(*entry_.node, 1)->operands())) {
      Value* value = builder_.CreateExtractValue(exit.getReturnValue(), index);
      if (!has(result, kImageblock))
        flat = builder_.CreateInsertValue(flat, value, next++);
      else
        for (unsigned member = 0; member < value->getType()->getStructNumElements(); ++member)
          flat =
              builder_.CreateInsertValue(flat, builder_.CreateExtractValue(value, member), next++);
    }
    exit.setOperand(0, flat);
  }

  const EntryNode& entry_;
  Function& old_;
  IRBuilder<> builder_;
  std::vector<Input> inputs_;
  std::vector<Type*> parameterTypes_;
  Operands parameterNodes_;
  bool splitsResults_ = false;
  std::vector<Type*> resultTypes_;
  Operands resultNodes_;
};

} // namespace

EntryNode flattenEntry(const EntryNode& entry) {
  for (const unsigned list : {1, 2})
    for (const MDOperand& variable : nodeAt(*entry.node, list)->operands())
      if (has(variable, kImageblock) || has(variable, kControlPoints))
        return Flattener(entry).run();
  return entry;
}

} // namespace metal2vulkan::reference
