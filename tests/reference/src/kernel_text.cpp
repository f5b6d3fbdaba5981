#include "reference/kernel_text.h"

#include <cctype>
#include <cstdint>
#include <set>
#include <sstream>
#include <utility>

namespace metal2vulkan::reference {
namespace {

constexpr const char* kModule =
    R"(target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-f32:32:32-f64:64:64-v16:16:16-v24:32:32-v32:32:32-v48:64:64-v64:64:64-v96:128:128-v128:128:128-v192:256:256-v256:256:256-v512:512:512-v1024:1024:1024-n8:16:32"
target triple = "air64-apple-macosx15.0.0"

${GLOBALS}

define ${RETURNED} @${NAME}(${PARAMETERS}) {
entry:
${BODY}
${RETURN}
}

${DECLARATIONS}
!air.${STAGE} = !{!0}
!air.version = !{!3}
!air.language_version = !{!4}
!air.compile_options = !{!5}

!0 = !{ptr @${NAME}, !1, !2}
!1 = !{${OUTPUTS}}
!2 = !{${INPUTS}}
!3 = !{i32 2, i32 7, i32 0}
!4 = !{!"Metal", i32 3, i32 2, i32 0}
!5 = !{!"air.compile.fast_math_${MATH}"}
${NODES})";

uint32_t lanesOf(const std::string& type) {
  return std::isdigit(type.back()) != 0 ? type.back() - '0' : 1;
}

uint32_t laneSizeOf(const std::string& type) {
  for (const auto& [word, size] :
       {std::pair{"char", 1}, {"bool", 1}, {"short", 2}, {"half", 2}, {"bfloat", 2}, {"long", 8}})
    if (type.contains(word))
      return size;
  return 4;
}

struct Parameter {
  std::string llvmType;
  std::string metadata;
};

Parameter describeBuffer(const std::string& space, const std::string& type, uint32_t index) {
  const bool isPacked = type.starts_with("packed_");
  const uint32_t size = laneSizeOf(type) * (lanesOf(type) == 3 && !isPacked ? 4 : lanesOf(type));
  const int number = space == "device" ? 1 : (space == "constant" ? 2 : 3);
  std::ostringstream node;
  node << R"(!"air.buffer", !"air.location_index", i32 )" << index << R"(, i32 1, !"air.read)"
       << (number == 2 ? "" : "_write") << R"(", !"air.address_space", i32 )" << number
       << R"(, !"air.arg_type_size", i32 )" << size << R"(, !"air.arg_type_align_size", i32 )"
       << (isPacked ? laneSizeOf(type) : size);
  return {"ptr addrspace(" + std::to_string(number) + ")", node.str()};
}

std::string llvmTypeOf(const std::string& type) {
  std::string lane = type.starts_with("bool") ? "i1" : "i" + std::to_string(8 * laneSizeOf(type));
  if (type.starts_with("float") || type.starts_with("half"))
    lane = type.substr(0, type.find_first_of("234"));
  return lanesOf(type) == 1 ? lane : "<" + std::to_string(lanesOf(type)) + " x " + lane + ">";
}

std::string describeAttributes(const std::string& attributes, const std::string& name,
                               std::map<std::string, uint32_t>& counts) {
  std::istringstream words(attributes);
  std::string role;
  words >> role;
  std::string node = "!\"air." + role + "\"";
  const std::string index = std::to_string(counts[role]++);
  if (role == "vertex_input")
    node += R"(, !"air.location_index", i32 )" + index + ", i32 1";
  else if (role == "render_target")
    node += ", i32 " + index + ", i32 0";
  else if (role == "vertex_output" || role == "fragment_input")
    node += ", !\"user(" + name + ")\"";
  for (std::string word; words >> word;)
    node += ", !\"air." + word + "\"";
  return node;
}

/// `declared` is the parameter without its name; it is cut down to its type.
Parameter describe(std::string& declared, const std::string& name,
                   std::map<std::string, uint32_t>& counts) {
  const std::string first = declared.substr(0, declared.find(' '));
  const auto slot = [&](const std::string& kind) {
    return "!\"air." + kind + R"(", !"air.location_index", i32 )" + std::to_string(counts[kind]++) +
           ", i32 1";
  };
  if (first == "sampler")
    return {"ptr addrspace(2)", slot("sampler")};
  if (first.starts_with("texture") || first.starts_with("depth")) {
    const size_t access = declared.rfind(' ') + 1;
    return {"ptr addrspace(1)", slot("texture") + ", !\"air." +
                                    declared.substr(access, declared.size() - access - 1) + "\""};
  }
  const std::string second = declared.substr(first.size() + 1);
  if (first == "device" || first == "constant" || first == "threadgroup") {
    declared = second;
    return describeBuffer(first, second, counts[first == "threadgroup" ? first : "buffer"]++);
  }
  declared = first;
  return {llvmTypeOf(first), describeAttributes(second, name, counts)};
}

/// The parameters of a function, or its results.
struct Variables {
  Variables(const std::vector<std::string>& declarations, size_t firstNode, bool areNumbered) {
    std::map<std::string, uint32_t> counts;
    for (const std::string& text : declarations) {
      const std::string name = text.substr(text.rfind(' ') + 1);
      std::string type = text.substr(0, text.rfind(' '));
      const Parameter parameter = describe(type, name, counts);
      const std::string separator = values.empty() ? "" : ", ";
      const std::string node = "!" + std::to_string(firstNode + values.size());
      nodes += node + " = !{" + (areNumbered ? "i32 " + std::to_string(values.size()) + ", " : "") +
               parameter.metadata + R"(, !"air.arg_type_name", !")" + type +
               R"(", !"air.arg_name", !")" + name + "\"}\n";
      values.push_back(parameter.llvmType + " %" + name);
      list += separator + values.back();
      types += separator + parameter.llvmType;
      nodeList += separator + node;
    }
  }

  [[nodiscard]] std::string returnedType() const {
    return values.empty() ? "void" : "<{ " + types + " }>";
  }

  [[nodiscard]] std::string returning() const {
    std::string code;
    std::string value = "undef";
    for (size_t index = 0; index < values.size(); ++index) {
      const std::string before = std::exchange(value, "%returned." + std::to_string(index));
      code += "  " + value + " = insertvalue " + returnedType() + " " + before + ", " +
              values[index] + ", " + std::to_string(index) + "\n";
    }
    return code + "  ret " + returnedType() + (values.empty() ? "" : " " + value);
  }

  std::vector<std::string> values;
  std::string list;
  std::string types;
  std::string nodeList;
  std::string nodes;
};

std::string typeOfOperand(const std::string& operand) {
  if (operand.starts_with('<'))
    return operand.substr(0, operand.find('>') + 1);
  return operand.substr(0, operand.starts_with("ptr addrspace") ? operand.find(')') + 1
                                                                : operand.find(' '));
}

/// The declaration of the function that a line calls.
std::string declarationFor(const std::string& line) {
  const size_t at = line.find('@');
  const size_t open = line.find('(', at);
  size_t start = line.find("call ") + 5;
  if (line.compare(start, 5, "fast ") == 0)
    start += 5;
  std::string declaration = "declare " + line.substr(start, open + 1 - start);
  std::string operand;
  int depth = 0;
  for (const char letter : line.substr(open + 1)) {
    if (depth == 0 && (letter == ',' || letter == ')')) {
      declaration += typeOfOperand(operand) + letter;
      operand.clear();
      continue;
    }
    depth += (letter == '(' || letter == '<' ? 1 : 0) - (letter == ')' || letter == '>' ? 1 : 0);
    if (letter != ' ' || !operand.empty())
      operand += letter;
  }
  return declaration + '\n';
}

std::string declarationsFor(const std::string& code) {
  std::set<std::string> declarations;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);)
    for (const char* prefix : {"@air.", "@llvm.", "@___metal"})
      if (line.contains("call ") && line.contains(prefix))
        declarations.insert(declarationFor(line));
  std::string text;
  for (const std::string& declaration : declarations)
    text += declaration;
  return text;
}

} // namespace

std::string substitute(std::string text, const std::map<std::string, std::string>& values) {
  for (const auto& [key, value] : values) {
    const std::string marker = "${" + key + "}";
    for (size_t at = 0; (at = text.find(marker, at)) != std::string::npos; at += value.size())
      text.replace(at, marker.size(), value);
  }
  return text;
}

std::string toModule(const KernelText& kernel) {
  const Variables parameters(kernel.parameters, 10, true);
  const Variables results(kernel.results, 70, false);
  constexpr const char* stages[] = {"vertex", "fragment", "kernel"};
  return substitute(kModule,
                    {{"NAME", kernel.name},
                     {"GLOBALS", kernel.globals},
                     {"PARAMETERS", parameters.list},
                     {"STAGE", stages[static_cast<int>(kernel.stage)]},
                     {"RETURNED", results.returnedType()},
                     {"RETURN", results.returning()},
                     {"OUTPUTS", results.nodeList},
                     {"BODY", kernel.body},
                     {"DECLARATIONS", declarationsFor(kernel.globals + '\n' + kernel.body)},
                     {"INPUTS", parameters.nodeList},
                     {"MATH", kernel.body.contains(" fast ") ? "enable" : "disable"},
                     {"NODES", parameters.nodes + results.nodes}});
}

} // namespace metal2vulkan::reference
