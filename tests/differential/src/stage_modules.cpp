#include "stage_modules.h"

#include "assembly.h"

#include <nlohmann/json.hpp>

namespace metal2vulkan::differential {
namespace {

using Json = nlohmann::json;

constexpr const char* kEmptyVertexFunction = R"(OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint Vertex %main "main"
%void = OpTypeVoid
%function = OpTypeFunction %void
%main = OpFunction %void None %function
%start = OpLabel
OpReturn
OpFunctionEnd)";

constexpr const char* kEmptyReflection = R"({
  "schemaVersion": 1, "stage": "vertex", "entryPoint": "main",
  "bindings": [], "inputs": [], "outputs": [], "constants": [], "pushConstants": [],
  "requires": {"features": [], "extensions": [], "properties": [], "limits": {}}})";

std::string typeOf(Assembly& module, const std::string& type) {
  const std::string lane = laneOf(type);
  const std::string scalar = module.declare(
      lane == "float" ? "OpTypeFloat 32" : (lane == "int" ? "OpTypeInt 32 1" : "OpTypeInt 32 0"));
  return type.back() >= '2' && type.back() <= '4'
             ? module.declare("OpTypeVector " + scalar + " " + type.back())
             : scalar;
}

std::string readBuiltIn(Assembly& module, const std::string& builtIn,
                        const std::string& type = "uint") {
  std::string variable = module.findVariable("Input", builtIn);
  if (variable.empty())
    variable = module.addVariable("Input", typeOf(module, type), {builtIn});
  return module.compute("OpLoad " + module.pointeeOf(variable) + " " + variable);
}

/// `high * count + low`.
std::string combine(Assembly& module, const std::string& high, uint32_t count,
                    const std::string& low) {
  const std::string word = typeOf(module, "uint");
  const std::string factor = module.declare("OpConstant " + word + " " + std::to_string(count));
  const std::string first = module.compute("OpIMul " + word + " " + high + " " + factor);
  return module.compute("OpIAdd " + word + " " + first + " " + low);
}

std::string numberInPatches(Assembly& module) {
  const std::string real = typeOf(module, "float");
  const std::string place = readBuiltIn(module, "BuiltIn TessCoord", "float3");
  const std::string parts =
      module.declare("OpConstant " + real + " " + std::to_string(reference::Patch::kParts));
  const std::string half = module.declare("OpConstant " + real + " 0.5");
  std::string number = readBuiltIn(module, "BuiltIn PrimitiveId");
  for (const char* axis : {" 1", " 0"}) {
    std::string value = module.compute("OpCompositeExtract " + real + " " + place + axis);
    value = module.compute("OpFMul " + real + " " + value + " " + parts);
    value = module.compute("OpFAdd " + real + " " + value + " " + half);
    number = combine(module, number, kPlacesInRow,
                     module.compute("OpConvertFToU " + typeOf(module, "uint") + " " + value));
  }
  return number;
}

} // namespace

std::string laneOf(const std::string& type) {
  if (type.starts_with("float") || type.starts_with("half") || type.starts_with("bfloat"))
    return "float";
  return type.starts_with('u') || type.starts_with("bool") ? "uint" : "int";
}

harness::Function passThrough(const std::vector<Varying>& varyings) {
  Assembly module(kEmptyVertexFunction);
  Json reflection = Json::parse(kEmptyReflection);
  for (size_t attribute = 0; attribute <= varyings.size(); ++attribute) {
    const std::string type =
        typeOf(module, attribute == 0 ? "float4" : varyings[attribute - 1].type);
    const std::string input =
        module.addVariable("Input", type, {"Location " + std::to_string(attribute)});
    const std::string output = module.addVariable(
        "Output", type,
        {attribute == 0 ? "BuiltIn Position"
                        : "Location " + std::to_string(varyings[attribute - 1].location)});
    module.store(output, module.compute("OpLoad " + type + " " + input));
    reflection["inputs"].push_back({{"name", "attribute"}, {"location", attribute}});
  }
  return {.code = module.assemble(), .reflection = reflection.dump()};
}

void captureOutputs(harness::Function& function, const std::map<uint32_t, std::string>& outputs,
                    uint32_t verticesPerInstance) {
  Assembly module(function.code);
  Json reflection = Json::parse(function.reflection);
  const std::string word = typeOf(module, "uint");
  const std::string zero = module.declare("OpConstant " + word + " 0");
  const std::string vertex =
      reflection.contains("tessellation")
          ? numberInPatches(module)
          : combine(module, readBuiltIn(module, "BuiltIn InstanceIndex"), verticesPerInstance,
                    readBuiltIn(module, "BuiltIn VertexIndex"));
  for (const auto& [index, decoration] : outputs) {
    const std::string output = module.findVariable("Output", decoration);
    if (output.empty())
      throw std::runtime_error("the module has no output at " + decoration);
    const std::string type = module.pointeeOf(output);
    const std::string array = module.declareAnew("OpTypeRuntimeArray " + type);
    const std::string block = module.declareAnew("OpTypeStruct " + array);
    module.annotate("OpDecorate " + array + " ArrayStride 16");
    module.annotate("OpDecorate " + block + " Block");
    module.annotate("OpMemberDecorate " + block + " 0 Offset 0");
    const std::string buffer = module.addVariable(
        "StorageBuffer", block, {"DescriptorSet 0", "Binding " + std::to_string(index)});
    const std::string place =
        module.compute("OpAccessChain " + module.declare("OpTypePointer StorageBuffer " + type) +
                       " " + buffer + " " + zero + " " + vertex);
    module.store(place, module.compute("OpLoad " + type + " " + output));
    reflection["bindings"].push_back({{"name", decoration},
                                      {"kind", "buffer"},
                                      {"descriptorType", "storage_buffer"},
                                      {"metalIndex", index},
                                      {"set", 0},
                                      {"binding", index},
                                      {"count", 1},
                                      {"minSize", 16},
                                      {"alignment", 16}});
  }
  reflection["requires"]["features"].push_back("vertexPipelineStoresAndAtomics");
  function.code = module.assemble();
  function.reflection = reflection.dump();
}

} // namespace metal2vulkan::differential
