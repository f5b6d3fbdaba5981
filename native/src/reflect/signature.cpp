#include "reflect/signature.h"

#include "support/json.h"

#include <llvm/IR/Function.h>

namespace metal2vulkan {
namespace {

std::string toString(Version version) {
  return std::to_string(version.major) + "." + std::to_string(version.minor);
}

} // namespace

std::string_view toString(Stage stage) {
  return nameOf(stage, {"vertex", "fragment", "kernel", "export", "visible", "extern",
                        "intersection", "mesh", "object"});
}

std::string toJson(std::span<const FunctionInfo> functions) {
  return writeJson([&](llvm::json::OStream& json) {
    json.arrayBegin();
    for (const FunctionInfo& function : functions) {
      json.objectBegin();
      json.attribute("name", jsonText(function.name));
      json.attribute("stage", llvm::StringRef(toString(function.stage)));
      json.attribute("airVersion", toString(function.airVersion));
      json.attribute("languageVersion", toString(function.languageVersion));
      json.objectEnd();
    }
    json.arrayEnd();
  });
}

namespace reflect {
namespace {

/// AIR calls threadgroup memory a buffer.
llvm::StringRef attributeOf(const air::Argument& argument, const llvm::Function* function) {
  if (argument.role == "buffer" && function && argument.parameter < function->arg_size()) {
    const llvm::Type* type = function->getArg(argument.parameter)->getType();
    if (type->isPointerTy() && type->getPointerAddressSpace() == air::kThreadgroup)
      return "threadgroup";
  }
  return argument.role;
}

} // namespace

std::string describeSignature(const air::EntryPoint& entry) {
  return writeJson([&](llvm::json::OStream& json) {
    const auto writeArgument = [&](const air::Argument& argument) {
      json.attribute("name", jsonText(argument.name));
      json.attribute("typeName", jsonText(argument.typeName));
      json.attribute("role", jsonText(attributeOf(argument, entry.function)));
      if (argument.index.value)
        json.attribute("index", *argument.index.value);
    };
    json.objectBegin();
    writeObjects(json, "arguments", entry.arguments, writeArgument);
    writeObjects(json, "outputs", entry.results, writeArgument);
    writeObjects(json, "constants", entry.constants, [&](const air::ConstantDeclaration& constant) {
      json.attribute("name", jsonText(constant.name));
      json.attribute("type", jsonText(constant.typeName));
      json.attribute("index", constant.index);
    });
    json.objectEnd();
  });
}

} // namespace reflect
} // namespace metal2vulkan
