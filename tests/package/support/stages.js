import { grid, mesh, payload, set, varying } from "../../gpu/features/meshes.js";
import { airModule, builtin, color, named, varyingIn } from "../../gpu/support/air.js";

const pixel = `!"air.struct_type_info", !{i32 0, i32 4, i32 0, !"uint", !"count"}`;

/** A function of each stage that only Vulkan has, and a fragment function for the mesh. */
export const vulkanStages = airModule({
  functions: [
    {
      stage: "object",
      name: "object",
      args: [payload(4), grid],
      body: "store i32 1, ptr addrspace(6) %payload\nret void",
    },
    {
      stage: "mesh",
      name: "mesh",
      args: [
        mesh({
          primitive: [varying("shade", "float4", "mesh_primitive_data", 0)],
          vertices: 3,
          primitives: 1,
        }),
      ],
      body: `${set("primitive_data.v4f32", "i32 0", "i32 0", "<4 x float> zeroinitializer")}\nret void`,
    },
    {
      stage: "vertex",
      name: "patch",
      attributes: [`!{!"air.patch", !"quad"}`],
      outputs: [builtin("position", "float4", "position")],
      body: "%position = freeze <4 x float> zeroinitializer\nreturn",
    },
    {
      stage: "fragment",
      name: "fragment",
      args: [varyingIn("shade", "float4", ["air.flat"])],
      outputs: [color("shade", "float4", 0)],
      body: "return",
    },
    {
      stage: "kernel",
      name: "tile",
      args: [
        {
          name: "block",
          llvm: "ptr addrspace(4)",
          metadata: () =>
            `!"air.imageblock", !"explicit", ${pixel}, ${named("imageblock", "block")}`,
        },
      ],
      body: `%at = call ptr addrspace(4) @air.imageblock_data(<2 x i16> zeroinitializer, i32 0, i16 0)
        store i32 1, ptr addrspace(4) %at
        ret void`,
    },
  ],
});
