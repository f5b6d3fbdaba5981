import { readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { isFileLoadingAllowed, type Plugin } from "vite";
import { printable } from "../cli/printable.js";
import { type Diagnostic, formatDiagnostic, TranslationError } from "../diagnostic.js";
import type { FunctionInfo } from "../library.js";
import type { Target, TranslateOptions } from "../options.js";
import type { OpenOptions } from "../source.js";
import type { AsyncTranslatorOptions } from "../worker/translator.js";
import { declarationsFor, moduleFor } from "./module-text.js";
import { SharedTranslator } from "./shared-translator.js";
import { translateLibrary } from "./translate-library.js";

export interface PluginOptions
  extends
    TranslateOptions,
    Pick<OpenOptions, "checkHashes">,
    Pick<AsyncTranslatorOptions, "jobs" | "timeLimit"> {
  /** The files whose functions every import may call, relative to the project's root. */
  libraries?: readonly string[];
  /** For an import without `?wgsl`, `?spirv` or `?spvasm`. `wgsl` by default. */
  target?: Target;
  /** Gives one function's options, which replace the shared ones, or false to leave it out. */
  configure?: (
    info: FunctionInfo,
    file: string,
  ) => Omit<TranslateOptions, "target"> | false | undefined;
  /** Leaves out a function that is refused, with a warning. By default it fails the build. */
  skipRefused?: boolean;
  /** Writes `FILE.d.ts` beside each file, so that TypeScript knows its functions by name. */
  declarations?: boolean;
}

/** Any other query, such as `?url`, is Vite's. */
const shaderImport = /^([^\0?]+\.(?:metallib|air|ll))(?:\?(wgsl|spirv|spvasm))?$/;

const describe = (diagnostics: readonly Diagnostic[]): string =>
  diagnostics.map(formatDiagnostic).map(printable).join("\n");

/** Translates imported `.metallib`, `.air` and `.ll` files while Vite builds or serves. */
export default function metal2vulkan(pluginOptions: PluginOptions = {}): Plugin {
  const {
    jobs,
    timeLimit,
    checkHashes,
    libraries = [],
    configure,
    skipRefused,
    declarations,
    ...shared
  } = pluginOptions;
  const translator = new SharedTranslator({ jobs, timeLimit });

  async function translateFile(file: string, libraryFiles: readonly string[], target: Target) {
    const bytes = await readFile(file);
    const linked = await Promise.all(libraryFiles.map((path) => readFile(path)));
    return translator.use(async (pool) => {
      const library = await pool.open(bytes, { checkHashes, libraries: linked });
      try {
        return await translateLibrary(library, pool.jobs, (info) => {
          const own = configure?.(info, file);
          return own !== false && { ...shared, ...own, target };
        });
      } finally {
        library.close();
      }
    });
  }

  return {
    name: "metal2vulkan",
    enforce: "pre",
    load: {
      filter: { id: shaderImport },
      async handler(id) {
        const [, file, query] = shaderImport.exec(id) ?? [];
        if (!file) return null;
        // Whoever reaches the development server can ask for any path.
        const { mode, config } = this.environment;
        const isServed = mode === "dev" && config.consumer === "client";
        if (isServed && !isFileLoadingAllowed(config, file)) return null;

        const libraryFiles = libraries.map((path) => resolve(config.root, path));
        for (const path of [file, ...libraryFiles]) this.addWatchFile(path);
        const target = (query as Target | undefined) ?? shared.target ?? "wgsl";
        const { shaders, warnings, refusals } = await translateFile(
          file,
          libraryFiles,
          target,
        ).catch((error: unknown) => {
          if (!(error instanceof TranslationError)) throw error;
          return this.error(`${file}: ${describe(error.diagnostics)}`);
        });
        if (refusals.length > 0 && !skipRefused) {
          const hint = "leave such functions out with the option skipRefused or configure";
          this.error(`${file}:\n${describe(refusals)}\n(${hint})`);
        }
        for (const warning of [...warnings, ...refusals]) {
          this.warn(`${file}: ${describe([warning])}`);
        }
        if (declarations && !query) await update(`${file}.d.ts`, declarationsFor(shaders));
        return { code: moduleFor(shaders), map: { mappings: "" }, moduleType: "js" };
      },
    },
    closeBundle: () => translator.release(),
  };
}

/** Writing the same text again would wake whatever watches the file. */
async function update(path: string, text: string): Promise<void> {
  if (text !== (await readFile(path, "utf8").catch(() => ""))) await writeFile(path, text);
}
