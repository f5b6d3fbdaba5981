#include "assembly.h"

#include <algorithm>
#include <iterator>
#include <sstream>
#include <utility>

#include <spirv-tools/libspirv.hpp>

namespace metal2vulkan::differential {
namespace {

constexpr spv_target_env kEnvironment = SPV_ENV_VULKAN_1_2;

std::string disassemble(const std::vector<uint32_t>& words) {
  std::string text;
  if (!spvtools::SpirvTools(kEnvironment)
           .Disassemble(words, &text, SPV_BINARY_TO_TEXT_OPTION_NO_HEADER))
    throw std::runtime_error("the module cannot be disassembled");
  return text;
}

std::vector<std::string> wordsOf(const std::string& line) {
  std::istringstream stream(line);
  return {std::istream_iterator<std::string>(stream), {}};
}

bool defines(const std::string& line, const std::string& opcode) {
  return line.contains(" = " + opcode);
}

bool decorates(const std::string& line, const std::string& decoration) {
  return line.starts_with("OpDecorate ") && line.ends_with(" " + decoration);
}

} // namespace

Assembly::Assembly(const std::vector<uint32_t>& words) : Assembly(disassemble(words)) {}

Assembly::Assembly(const std::string& text) {
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    if (functions_.empty() && !defines(line, "OpFunction "))
      lines_.push_back(line);
    else
      functions_ += line + '\n';
}

std::string Assembly::declare(const std::string& instruction) {
  for (const std::string& line : lines_)
    if (line.ends_with(" = " + instruction))
      return wordsOf(line)[0];
  return declareAnew(instruction);
}

std::string Assembly::declareAnew(const std::string& instruction) {
  std::string id = newId();
  lines_.push_back(id + " = " + instruction);
  return id;
}

std::string Assembly::addVariable(const std::string& storage, const std::string& type,
                                  const std::vector<std::string>& decorations) {
  std::string id =
      declareAnew("OpVariable " + declare("OpTypePointer " + storage + " " + type) + " " + storage);
  for (const std::string& decoration : decorations)
    annotate("OpDecorate " + id + " " + decoration);
  interface_ += " " + id;
  return id;
}

std::vector<std::string> Assembly::definitionOf(const std::string& id) const {
  for (const std::string& line : lines_)
    if (line.starts_with(id + " = "))
      return wordsOf(line.substr(id.size() + 3));
  throw std::runtime_error("the module does not declare " + id);
}

const std::string& Assembly::lastEntryPoint() const {
  return *std::find_if(lines_.rbegin(), lines_.rend(),
                       [](const std::string& line) { return line.starts_with("OpEntryPoint "); });
}

std::string Assembly::findVariable(const std::string& storage,
                                   const std::string& decoration) const {
  const std::vector<std::string> own = wordsOf(lastEntryPoint());
  for (const std::string& line : lines_)
    if (decorates(line, decoration) && std::ranges::contains(own, wordsOf(line)[1]) &&
        definitionOf(wordsOf(line)[1]).at(2) == storage)
      return wordsOf(line)[1];
  return {};
}

std::string Assembly::pointeeOf(const std::string& variable) const {
  return definitionOf(definitionOf(variable).at(1)).at(2);
}

std::string Assembly::compute(const std::string& instruction) {
  std::string id = newId();
  code_ += id + " = " + instruction + '\n';
  return id;
}

void Assembly::store(const std::string& pointer, const std::string& value) {
  code_ += "OpStore " + pointer + " " + value + '\n';
}

std::vector<uint32_t> Assembly::assemble() {
  const std::string nothing = declare("OpTypeVoid");
  const std::string signature = declare("OpTypeFunction " + nothing);
  const std::string entry = wordsOf(lastEntryPoint()).at(2);
  std::string text;
  for (std::string line : lines_) {
    const bool isEntry = line == lastEntryPoint();
    if (isEntry)
      line += interface_;
    if (isEntry || (line.starts_with("OpExecutionMode") && wordsOf(line).at(1) == entry))
      line.replace(line.find(entry), entry.size(), "%wrapper");
    if (defines(line, "OpType"))
      text += std::exchange(annotations_, {});
    text += line + '\n';
  }
  text += functions_ + "%wrapper = OpFunction " + nothing + " None " + signature +
          "\n%wrapperStart = OpLabel\n%wrapperCall = OpFunctionCall " + nothing + " " + entry +
          '\n' + code_ + "OpReturn\nOpFunctionEnd\n";
  std::vector<uint32_t> words;
  if (!spvtools::SpirvTools(kEnvironment).Assemble(text, &words))
    throw std::runtime_error("the changed module cannot be assembled");
  return words;
}

} // namespace metal2vulkan::differential
