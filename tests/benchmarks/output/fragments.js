/** Real fragment functions, each with its arguments and the same formula in GLSL. */
import { packStruct } from "../../gpu/support/types.js";
import { filled } from "./inputs.js";

const picture = {
  format: "rgba8Unorm",
  size: [256, 256],
  data: filled(Uint8Array, 4 * 256 * 256, (random) => random.int(0, 255)),
};

const blur = {
  name: "blur",
  file: "gpuimage/GPUImage3.metallib",
  entry: "zoomBlurFragment",
  bind: (fragment) => ({
    buffers: { 1: packStruct(fragment, 1, { center: [0.5, 0.5], size: 2 }) },
    textures: [picture],
  }),
  varyings: { textureCoordinate: "corner" },
  glsl: `
    layout(set = 1, binding = 32) uniform texture2D picture;
    layout(set = 1, binding = 176) uniform sampler filtering;
    layout(location = 0) out vec4 color;
    f16vec4 tap(vec2 at) { return f16vec4(texture(sampler2D(picture, filtering), at)); }
    void main() {
      vec2 at = textureCoordinate, gap = (center - at) * (0.01 * size);
      f16vec4 sum = 0.18hf * tap(at);
      [[unroll]] for (int i = 1; i <= 4; i++)
        sum += f16vec4(0.15, 0.12, 0.09, 0.05)[i - 1] * (tap(at + i * gap) + tap(at - i * gap));
      color = sum;
    }`,
};

/** GLSL leaves the rounding to the driver, unless it asks for SPIR-V's RoundingModeRTE. */
const roundedBlur = {
  ...blur,
  name: "blur, rounded alike",
  asksForRounding: true,
  glsl: `spirv_execution_mode(capabilities = [4467], 4462, 16);\n${blur.glsl}`,
};

const lighting = {
  name: "lighting",
  file: "indium/texturing.metallib",
  entry: "fragment_texture",
  bind: () => ({ textures: [picture], samplers: { 0: { magFilter: "linear" } } }),
  varyings: {
    eyePosition: "vec3(corner, 1)",
    normal: "vec3(corner - 0.5, 0.5)",
    texCoords: "corner",
  },
  glsl: `
    layout(set = 1, binding = 32) uniform texture2D picture;
    layout(set = 1, binding = 160) uniform sampler filtering;
    layout(location = 0) out vec4 color;
    const vec3 light = vec3(0.13, 0.72, 0.68);
    void main() {
      vec3 surface = texture(sampler2D(picture, filtering), texCoords).rgb, up = normalize(normal);
      float diffuse = clamp(dot(up, light), 0, 1), specular = 0;
      if (diffuse > 0)
        specular = 0.2 * pow(clamp(dot(up, normalize(normalize(eyePosition) + light)), 0, 1), 80);
      color = vec4(surface * (0.05 + diffuse) + specular, 1);
    }`,
};

export const fragments = [blur, roundedBlur, lighting];
