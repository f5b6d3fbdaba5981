import { readFileSync } from "node:fs";
import { Command, InvalidArgumentError, Option } from "commander";
import { defaultTimeLimit } from "../worker/translator.js";
import { splitArguments } from "./destinations.js";

export interface CommonFlags {
  entry?: string[];
  function?: string[];
  stage: "auto" | "vertex" | "fragment" | "kernel" | "compute" | "object" | "mesh" | "passthrough";
  checkHashes: boolean;
  library?: string[];
  timeout: number;
  jobs?: number;
  watch?: boolean;
  json?: boolean;
}

export interface TranslateFlags extends CommonFlags {
  output?: string;
  emitMeta?: string;
  target?: string;
  constant?: Record<string, string>;
  unsetConstants?: string;
  threadgroupSize?: number[];
  threadgroupMemory?: Record<string, number>;
  exactGrid?: boolean;
  dispatchBase?: boolean;
  unalignedBuffers?: number[];
  uniformBuffers?: boolean;
  pixelCoordinateSamplers?: number[];
  textureFormat?: Record<string, string>;
  sampleCount?: number;
  tessellation?: Record<string, string | number | boolean>;
  tileSize?: number[];
  imageblockAttachments?: number[];
  payloadLength?: number;
  perPrimitive?: string[];
  explicitLoopSamples?: boolean;
  wordAccess?: boolean;
  roundsToNearest?: boolean;
  linkedFunction?: string[];
  effectScale?: number;
  effectFill?: boolean;
  effectImage?: string[];
  effectDestination: boolean;
  subgroupSize?: number;
  profile?: string;
  options?: string;
  flipY: boolean;
  validate: boolean;
}

export interface LinkFlags extends TranslateFlags {
  vertex: string;
  fragment: string;
}

export interface PlaygroundCall {
  command: "playground";
  file?: string;
  port: number;
}

export type Invocation =
  | { command: "inspect"; inputs: string[]; flags: CommonFlags }
  | { command: "link"; inputs: [vertex: string, fragment?: string]; flags: LinkFlags }
  | { command: "translate"; inputs: string[]; outputFile?: string; flags: TranslateFlags };

function wholeNumber(text: string): number {
  if (!/^\s*\d+\s*$/.test(text)) throw new InvalidArgumentError(`"${text}" is not a whole number.`);
  return Number(text);
}

const wholeNumbers = (text: string): number[] => text.split(",").map(wholeNumber);

const appendNumbers = (text: string, earlier: number[] = []): number[] => [
  ...earlier,
  ...wholeNumbers(text),
];

function jobCount(text: string): number {
  if (wholeNumber(text) < 1) throw new InvalidArgumentError("Give at least 1.");
  return Number(text);
}

function seconds(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number(text);
}

function real(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError(`"${text}" is not a number.`);
  return Number(text);
}

function path(text: string): string {
  if (!text) throw new InvalidArgumentError("The path is empty.");
  return text;
}

const append = (name: string, names: string[] = []): string[] => [...names, name];
const appendPath = (text: string, paths?: string[]): string[] => append(path(text), paths);

const inputsHelp = ".metallib, .air or .ll files, folders of them, or - for standard input";

function appendLibrary(text: string, paths: string[] = []): string[] {
  if (text === "-") throw new InvalidArgumentError("A library must be a file.");
  return [...paths, path(text)];
}

/** Collects repeated KEY=VALUE arguments. */
function assignments<T>(parse: (text: string) => T) {
  return (text: string, earlier?: Record<string, T>): Record<string, T> => {
    const [, key, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    if (!key || !value) throw new InvalidArgumentError('It needs "=" and a value.');
    return { ...earlier, [key.trim()]: parse(value) };
  };
}

function setting(text: string): string | number | boolean {
  if (text === "true" || text === "false") return text === "true";
  return /^\d+$/.test(text) ? Number(text) : text;
}

function withSelection(command: Command): Command {
  const stages = [
    "auto",
    "vertex",
    "fragment",
    "kernel",
    "compute",
    "object",
    "mesh",
    "passthrough",
  ];
  return command
    .option("--entry <name>", "a function to select; repeatable (default: all)", append)
    .option("--function <name>", "the same as --entry", append)
    .addOption(new Option("--stage <stage>", "select by stage").choices(stages).default("auto"));
}

function withCommonOptions(command: Command): Command {
  return command
    .option("--library <file>", "an input whose functions may be called; repeatable", appendLibrary)
    .option("--no-check-hashes", "read a metallib whose SHA-256 hashes do not match")
    .option("--timeout <seconds>", "for each function; 0 is none", seconds, defaultTimeLimit / 1000)
    .option("--json", "print one JSON array on standard output, and nothing else there");
}

function withTranslateOptions(command: Command): Command {
  return command
    .option("--target <target>", "spirv, spvasm, wgsl or ir (default: by the output's extension)")
    .option("--constant <name=value>", "a function constant; repeatable", assignments(String))
    .option("--unset-constants <mode>", "what the others become: specialize (default) or undefined")
    .option("--threadgroup-size <x[,y[,z]]>", "fix the threadgroup size", wholeNumbers)
    .option(
      "--threadgroup-memory <n=bytes>",
      "fix the length of [[threadgroup(n)]]; repeatable",
      assignments(wholeNumber),
    )
    .option("--exact-grid", "the grid need not be a multiple of the threadgroup")
    .option("--dispatch-base", "the host may split a grid into several dispatches")
    .option("--unaligned-buffers <n,...>", "buffers bound at any multiple of 4", appendNumbers)
    .option("--uniform-buffers", "make uniform buffers of small constant buffers")
    .option("--pixel-coordinate-samplers <n,...>", "samplers with pixel coordinates", appendNumbers)
    .option(
      "--texture-format <name=format>",
      "of a writable texture; repeatable",
      assignments(String),
    )
    .option("--sample-count <n>", "the samples of a pixel in the render pass", wholeNumber)
    .option(
      "--tessellation <name=value>",
      "tessellator state, such as partitionMode=integer; repeatable",
      assignments(setting),
    )
    .option("--tile-size <width,height>", "fix the size of a tile", wholeNumbers)
    .option(
      "--imageblock-attachments <n,...>",
      "where an explicit imageblock is kept",
      appendNumbers,
    )
    .option("--payload-length <bytes>", "of an object function's payload", wholeNumber)
    .option(
      "--per-primitive <name>",
      "a fragment input that a mesh gives for each primitive; repeatable",
      append,
    )
    .option("--explicit-loop-samples", "no implicit derivatives for samples in divergent loops")
    .option("--word-access", "read and write buffers by scalars")
    .option(
      "--linked-function <name>",
      "one that tables may hold; repeatable (default: all)",
      append,
    )
    .option("--effect-scale <n>", "the pixels of a point, for SwiftUI effects", real)
    .option("--effect-fill", "SwiftUI effects that take a colour are shape styles")
    .option("--effect-image <name>", "a sample_t of a Core Image kernel; repeatable", append)
    .option("--no-effect-destination", "a Core Image kernel's last float2 is an argument")
    .option(
      "--subgroup-size <lanes>",
      "the width that the host promises, from 4 to 64",
      wholeNumber,
    )
    .option("--rounds-to-nearest", "the device rounds half to nearest even by itself")
    .option("--profile <file>", "a Khronos profiles JSON that describes the device", path)
    .option("--options <file>", "the JavaScript API's options as JSON; flags override it", path)
    .option("--no-flip-y", "for hosts that use a viewport of negative height")
    .option("--no-validate", "skip SPIRV-Tools' validator")
    .option("-w, --watch", "translate again whenever an input changes");
}

function linkCommand(): Command {
  const command = new Command("metal2vulkan link")
    .description("Translates a vertex and a fragment function for one pipeline.")
    .argument("<input>", "a .metallib, .air or .ll file, or - for standard input")
    .argument("[fragment-input]", "the file of the fragment function, if that is another", path)
    .requiredOption("--vertex <name>", "the vertex or mesh function")
    .requiredOption("--fragment <name>", "the fragment function")
    .option("-o, --output <folder>", "where to write (default: INPUT.out/)", path);
  return withTranslateOptions(command);
}

function portNumber(text: string): number {
  const port = wholeNumber(text);
  if (port > 65535) throw new InvalidArgumentError("A port is at most 65535.");
  return port;
}

function playgroundCommand(): Command {
  return new Command("metal2vulkan playground")
    .description("Serves the playground on this machine only.")
    .argument("[input]", "a file for the page to open, or - for standard input", path)
    .option("--port <n>", "the port (default: any free one)", portNumber);
}

function translateCommand(): Command {
  const command = new Command("metal2vulkan")
    .description("Translates compiled Metal shaders to Vulkan SPIR-V and WebGPU WGSL.")
    .argument("<input...>", inputsHelp, appendPath)
    .option("-j, --jobs <n>", "the most workers at once (default: the cores, up to 8)", jobCount)
    .option("-o, --output <path>", "a folder, a file or - (default: INPUT.out/)", path)
    .option("--emit-meta <file>", "where to write one function's reflection", path);
  return withSelection(withTranslateOptions(command)).addHelpText(
    "after",
    `
Examples:
  metal2vulkan shaders.metallib -o out/              out/NAME.spv and out/NAME.json for each
  metal2vulkan shaders.metallib --entry blur -o blur.spv
  metal2vulkan in.air out.spv                        the second of two arguments is the output
  metal2vulkan shaders/ -o out/ --watch              out/FILE/NAME.spv, kept up to date
  metal2vulkan link shaders.metallib --vertex vs --fragment fs -o out/
  metal2vulkan inspect shaders.metallib              functions, stages and arguments
  metal2vulkan playground shaders.metallib           read and run them in a browser

Exit status: 0 all translated; 2 something was refused; 1 wrong call or I/O error.`,
  );
}

function packageVersion(): string {
  const manifest = readFileSync(new URL("../../package.json", import.meta.url), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}

/** Throws a CommanderError for a wrong call, and after it has given `print` the help or version. */
export function parseArguments(
  args: string[],
  print: (text: string) => void,
): Invocation | PlaygroundCall {
  const parseAsIs = (command: Command, words: string[]): Command =>
    command
      .version(packageVersion())
      .exitOverride()
      .configureOutput({ writeOut: print, outputError: () => undefined })
      .parse(words, { from: "user" });
  const parse = (command: Command, words: string[]) => parseAsIs(withCommonOptions(command), words);

  if (args[0] === "playground") {
    const playground = parseAsIs(playgroundCommand(), args.slice(1));
    const { port = 0 } = playground.opts<{ port?: number }>();
    return { command: "playground", file: playground.args[0], port };
  }
  if (args[0] === "inspect") {
    const inspect = new Command("metal2vulkan inspect")
      .description("Lists functions with their stages, versions and arguments.")
      .argument("<input...>", inputsHelp, appendPath);
    const inputs = parse(withSelection(inspect), args.slice(1)).args;
    return { command: "inspect", inputs, flags: inspect.opts() };
  }
  if (args[0] === "link") {
    const link = parse(linkCommand(), args.slice(1));
    return { command: "link", inputs: link.args as [string, string?], flags: link.opts() };
  }
  const translate = parse(translateCommand(), args);
  const flags = translate.opts<TranslateFlags>();
  return { command: "translate", ...splitArguments(translate.args, flags), flags };
}
