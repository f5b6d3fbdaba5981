#include "blending.h"
#include "check.h"
#include "multisample_copy.h"
#include "pipeline_layout.h"
#include "pipelines.h"
#include "render_pass.h"
#include "sampler.h"
#include "threadgroups.h"
#include "timing.h"

#include <algorithm>

namespace metal2vulkan::harness {
namespace {

void addMeshStages(const Instance& instance, const Meshes& meshes, std::vector<Stage>& stages) {
  specializeThreadgroups(stages.front(), meshes.meshThreadgroups, instance);
  if (!meshes.object)
    return;
  Stage& object = stages.emplace_back(*meshes.object, VK_SHADER_STAGE_TASK_BIT_EXT);
  specializeThreadgroups(object, meshes.objectThreadgroups, instance);
  const auto payload = stages.front().reflection().payloadLength;
  if (payload && payload != object.reflection().payloadLength)
    badJob("the object and the mesh function disagree on the payload's length");
}

/// The vertex or mesh function comes first, then any object function, then any fragment function.
std::vector<Stage> drawStages(const Instance& instance, const Draw& draw) {
  std::vector<Stage> stages{
      {draw.vertex, draw.meshes ? VK_SHADER_STAGE_MESH_BIT_EXT : VK_SHADER_STAGE_VERTEX_BIT}};
  if (draw.meshes)
    addMeshStages(instance, *draw.meshes, stages);
  if (draw.fragment)
    stages.emplace_back(*draw.fragment, VK_SHADER_STAGE_FRAGMENT_BIT);
  return stages;
}

std::set<uint32_t> fetchedColors(const std::vector<Stage>& stages) {
  std::set<uint32_t> indices;
  for (const Reflection::Binding& binding : stages.back().reflection().bindings)
    if (binding.kind == "color")
      indices.insert(binding.metalIndex.value_or(0));
  return indices;
}

Reflection::Requirements requirementsOf(const Draw& draw, const std::vector<Stage>& stages,
                                        const Resources& resources) {
  Reflection::Requirements requirements;
  for (const Stage& stage : stages)
    stage.addRequirements(requirements);
  addMultisampleFeatures(resources, requirements.features);
  if (draw.primitive == "point")
    requirements.features.insert("largePoints");
  if (draw.viewports.size() > 1)
    requirements.features.insert("multiViewport");
  return requirements;
}

std::vector<VkViewport> viewportsOf(const Draw& draw, VkExtent2D target) {
  std::vector<VkViewport> viewports;
  viewports.reserve(draw.viewports.size());
  for (const auto& [x, y, width, height] : draw.viewports)
    viewports.push_back({x, y, width, height, 0, 1});
  if (viewports.empty())
    viewports.push_back(
        {0, 0, static_cast<float>(target.width), static_cast<float>(target.height), 0, 1});
  return viewports;
}

struct VertexInput {
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDescription> bindings;
};

/// The part of the vertex descriptor that the function reads.
VertexInput vertexInput(const Draw& draw, const Reflection& vertex) {
  VertexInput input;
  std::set<uint32_t> buffers;
  for (const Reflection::Variable& variable : vertex.inputs) {
    if (!variable.location)
      continue;
    const auto found = draw.attributes.find(*variable.location);
    if (found == draw.attributes.end())
      badJob("the vertex descriptor lacks the attribute " + variable.name);
    const auto& [location, attribute] = *found;
    input.attributes.push_back(
        {location, attribute.bufferIndex, vertexFormat(attribute.format), attribute.offset});
    buffers.insert(attribute.bufferIndex);
  }
  for (const uint32_t index : buffers) {
    const auto found = draw.layouts.find(index);
    if (found == draw.layouts.end())
      badJob("the vertex descriptor lacks a layout for buffer " + std::to_string(index));
    input.bindings.push_back(
        {index, found->second.stride,
         found->second.perInstance ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX});
  }
  return input;
}

VkPipelineInputAssemblyStateCreateInfo inputAssembly(const Draw& draw) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
          .topology = choose<VkPrimitiveTopology>(
              "primitive", draw.primitive,
              {{"point", VK_PRIMITIVE_TOPOLOGY_POINT_LIST},
               {"line", VK_PRIMITIVE_TOPOLOGY_LINE_LIST},
               {"lineStrip", VK_PRIMITIVE_TOPOLOGY_LINE_STRIP},
               {"triangle", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
               {"triangleStrip", VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP}}),
          .primitiveRestartEnable = draw.primitive.ends_with("Strip") ? VK_TRUE : VK_FALSE};
}

VkPipelineRasterizationStateCreateInfo rasterization(const Draw& draw) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .cullMode = choose<VkCullModeFlags>("cull mode", draw.cull,
                                              {{"none", VK_CULL_MODE_NONE},
                                               {"front", VK_CULL_MODE_FRONT_BIT},
                                               {"back", VK_CULL_MODE_BACK_BIT}}),
          .frontFace = choose<VkFrontFace>("winding", draw.frontFacing,
                                           {{"clockwise", VK_FRONT_FACE_CLOCKWISE},
                                            {"counterClockwise", VK_FRONT_FACE_COUNTER_CLOCKWISE}}),
          .lineWidth = 1};
}

VkPipelineDepthStencilStateCreateInfo depthState(const Draw& draw) {
  const VkStencilOpState replace{
      .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xFF};
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = VK_TRUE,
          .depthWriteEnable = draw.depthWrite ? VK_TRUE : VK_FALSE,
          .depthCompareOp = compareOperation(draw.depthCompare),
          .stencilTestEnable = VK_TRUE,
          .front = replace,
          .back = replace};
}

class RenderJob {
public:
  RenderJob(Instance& instance, const Draw& draw, const Resources& resources)
      : draw_(draw), stages_(drawStages(instance, draw)),
        input_(vertexInput(draw, stages_[0].reflection())),
        session_(instance, requirementsOf(draw, stages_, resources)), layout_(session_, stages_),
        pass_(session_, draw, resources, fetchedColors(stages_)) {
    // Without a fragment function the draw serves to capture the results as they are.
    if (draw.fragment)
      specializeCounts(stages_[0]);
  }

  VkPipeline createPipeline() {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    for (Stage& stage : stages_)
      std::ranges::copy(stage.describe(session_), std::back_inserter(stages));
    const VkPipelineVertexInputStateCreateInfo vertices{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = countOf(input_.bindings),
        .pVertexBindingDescriptions = input_.bindings.data(),
        .vertexAttributeDescriptionCount = countOf(input_.attributes),
        .pVertexAttributeDescriptions = input_.attributes.data()};
    const std::vector<VkViewport> areas = viewportsOf(draw_, pass_.extent());
    const std::vector<VkRect2D> scissors(areas.size(), {.extent = pass_.extent()});
    const VkPipelineViewportStateCreateInfo viewports{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = countOf(areas),
        .pViewports = areas.data(),
        .scissorCount = countOf(scissors),
        .pScissors = scissors.data()};
    const VkPipelineMultisampleStateCreateInfo multisampling{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = pass_.samples()};
    const auto targets = blendStates(draw_, stages_.back().reflection());
    const VkPipelineColorBlendStateCreateInfo blending{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .flags =
            pass_.ordersFetches()
                ? VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT
                : 0U,
        .attachmentCount = countOf(targets),
        .pAttachments = targets.data()};
    auto assembly = inputAssembly(draw_);
    const VkPipelineTessellationStateCreateInfo patches{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
        .patchControlPoints = verticesPerItem()};
    if (stages_[0].reflection().controlPoints)
      assembly.topology = VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    const auto rasterizer = rasterization(draw_);
    const auto depth = depthState(draw_);
    return session_.createPipeline(
        vkCreateGraphicsPipelines,
        VkGraphicsPipelineCreateInfo{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                     .stageCount = countOf(stages),
                                     .pStages = stages.data(),
                                     .pVertexInputState = &vertices,
                                     .pInputAssemblyState = &assembly,
                                     .pTessellationState = &patches,
                                     .pViewportState = &viewports,
                                     .pRasterizationState = &rasterizer,
                                     .pMultisampleState = &multisampling,
                                     .pDepthStencilState = &depth,
                                     .pColorBlendState = &blending,
                                     .layout = layout_.handle(),
                                     .renderPass = pass_.handle()});
  }

  void run(Resources& resources) {
    VkPipeline pipeline = createPipeline();
    Memory memory(session_, resources);
    vkCmdBindPipeline(session_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    layout_.bindArguments(memory, VK_PIPELINE_BIND_POINT_GRAPHICS, draw_.colors);
    bindVertexBuffers(memory);
    Timing timing(session_, resources.milliseconds);
    timing.record([&] { recordPass(memory); });
    memory.finish();
    timing.read();
  }

private:
  void recordPass(Memory& memory) {
    pass_.begin(memory);
    Launch launch = draw_.meshes ? meshGrid(*draw_.meshes) : Launch{};
    launch.amplificationCount = draw_.amplification;
    launch.samples = pass_.samples();
    launch.patchStart = draw_.start;
    launch.patches = draw_.patches;
    for (; launch.amplificationId < draw_.amplification; ++launch.amplificationId) {
      layout_.pushHiddenValues(memory, launch);
      if (draw_.meshes)
        recordMeshes(launch.threadgroups);
      else
        recordDraw(memory);
    }
    vkCmdEndRenderPass(session_.commands());
  }

  [[nodiscard]] uint32_t verticesPerItem() const {
    return stages_[0].reflection().controlPoints.value_or(1);
  }

  [[nodiscard]] Launch meshGrid(const Meshes& meshes) const {
    const Threadgroups& first = meshes.object ? meshes.objectThreadgroups : meshes.meshThreadgroups;
    return wholeGrid(first.size, meshes.threadgroups, meshes.threads,
                     stages_[meshes.object ? 1 : 0].reflection());
  }

  void recordMeshes(const Size3& threadgroups) {
    const auto drawMeshes = reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(
        vkGetDeviceProcAddr(session_.device(), "vkCmdDrawMeshTasksEXT"));
    drawMeshes(session_.commands(), threadgroups[0], threadgroups[1], threadgroups[2]);
  }

  void specializeCounts(Stage& vertex) const {
    for (const Reflection::Variable& output : vertex.reflection().outputs)
      if (output.countId)
        vertex.specialize(*output.countId, output.builtin == "viewport_array_index"
                                               ? countOf(viewportsOf(draw_, pass_.extent()))
                                               : pass_.layers());
  }

  void bindVertexBuffers(const Memory& memory) {
    for (const VkVertexInputBindingDescription& binding : input_.bindings) {
      const auto view = draw_.vertex.buffers.find(binding.binding);
      if (view == draw_.vertex.buffers.end())
        badJob("no vertex buffer is bound at " + std::to_string(binding.binding));
      vkCmdBindVertexBuffers(session_.commands(), binding.binding, 1,
                             &memory.buffer(view->second).handle, &view->second.offset);
    }
  }

  void recordDraw(const Memory& memory) {
    VkCommandBuffer commands = session_.commands();
    const uint32_t count = draw_.count * verticesPerItem();
    const uint32_t start = draw_.start * verticesPerItem();
    if (!draw_.indices) {
      if (const auto& view = draw_.indirect)
        vkCmdDrawIndirect(commands, memory.buffer(*view).handle, view->offset, 1, 0);
      else
        vkCmdDraw(commands, count, draw_.instances, start, draw_.baseInstance);
      return;
    }
    const auto& [view, bytesPerIndex, baseVertex] = *draw_.indices;
    if (bytesPerIndex != 2 && bytesPerIndex != 4)
      badJob("an index has 2 or 4 bytes");
    vkCmdBindIndexBuffer(commands, memory.buffer(view).handle, view.offset,
                         bytesPerIndex == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    if (const auto& command = draw_.indirect)
      vkCmdDrawIndexedIndirect(commands, memory.buffer(*command).handle, command->offset, 1, 0);
    else
      vkCmdDrawIndexed(commands, count, draw_.instances, start, baseVertex, draw_.baseInstance);
  }

  const Draw& draw_;
  std::vector<Stage> stages_;
  VertexInput input_;
  Session session_;
  PipelineLayout layout_;
  RenderPass pass_;
};

} // namespace

void compileDraw(Instance& instance, const Draw& draw, const Resources& resources) {
  RenderJob(instance, draw, resources).createPipeline();
}

void runDraw(Instance& instance, const Draw& draw, Resources& resources) {
  RenderJob(instance, draw, resources).run(resources);
}

} // namespace metal2vulkan::harness
