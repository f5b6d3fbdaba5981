// Names come from the file, so they enter the text only as string literals or as plain identifiers.

import type { Translation } from "../library.js";

type Shaders = ReadonlyMap<string, Translation>;

/** Bundlers search code for such words as `import.meta.env`, and a page may hold it inline. */
const literal = (text: string): string =>
  JSON.stringify(text).replace(
    /<(?=[/!])|(?<=\b(?:import|process))\.|[\u2028\u2029]/g,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function namedExports(shaders: Shaders): string {
  const names = [...shaders.keys()].flatMap((name, index) =>
    /^[A-Za-z_]\w*$/.test(name) && name !== "default" ? `shader${index} as ${name}` : [],
  );
  return `export { ${names.join(", ")} };\n`;
}

/** Marked pure, so that a bundle keeps only the functions that are imported. */
function expression({ code, reflection }: Translation): string {
  const text =
    typeof code === "string" ? literal(code) : `/* @__PURE__ */ new Uint32Array([${code.join()}])`;
  const json = literal(JSON.stringify(reflection));
  return `{ code: ${text}, reflection: /* @__PURE__ */ JSON.parse(${json}) }`;
}

export function moduleFor(shaders: Shaders): string {
  const constants = [...shaders.values()].map(
    (shader, index) => `const shader${index} = ${expression(shader)};\n`,
  );
  // A computed key is an own property even if it is `__proto__`.
  const members = [...shaders.keys()].map((name, index) => `[${literal(name)}]: shader${index}`);
  return (
    constants.join("") +
    namedExports(shaders) +
    `export default { __proto__: null, ${members.join(", ")} };\n`
  );
}

export function declarationsFor(shaders: Shaders): string {
  const constants = [...shaders.values()].map(({ code }, index) => {
    const type = typeof code === "string" ? "string" : "Words";
    return `declare const shader${index}: Shader<${type}>;\n`;
  });
  const members = [...shaders.keys()].map(
    (name, index) => `  readonly ${literal(name)}: typeof shader${index};\n`,
  );
  return `// Written by metal2vulkan/vite.
import type { Shader, Words } from "metal2vulkan";
${constants.join("")}${namedExports(shaders)}declare const all: {
${members.join("")}};
export default all;
`;
}
