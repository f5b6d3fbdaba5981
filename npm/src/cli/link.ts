import { join, parse } from "node:path";
import type { Pipeline } from "../library.js";
import type { AsyncTranslator } from "../worker/translator.js";
import type { LinkFlags } from "./arguments.js";
import { checkPaths, filesIn } from "./destinations.js";
import { exitStatus, failure, usageError } from "./failure.js";
import { fileStems, foldName } from "./file-names.js";
import { openLibrary } from "./input.js";
import type { Report } from "./report.js";
import { printable } from "./printable.js";
import * as terminal from "./terminal.js";
import { readOptions, settingsFiles } from "./translate-options.js";
import { encode } from "./translate.js";
import { unusedSlots } from "./unused-slots.js";
import { writeFiles } from "./write-files.js";

const stages = ["vertex", "fragment"] as const;

/** The functions' names, with their stages added where two files would otherwise be one. */
async function stemsOf(flags: LinkFlags): Promise<Record<"vertex" | "fragment", string>> {
  const stems = await fileStems([flags.vertex, flags.fragment]);
  const [vertex = "", fragment = ""] = stages.map((stage) => stems.get(flags[stage]));
  if (new Set([vertex, fragment, "layout"].map(foldName)).size === 3) return { vertex, fragment };
  const withStage = async (stage: "vertex" | "fragment") =>
    (await fileStems([flags[stage]], `.${stage}`)).get(flags[stage]) ?? "";
  return { vertex: await withStage("vertex"), fragment: await withStage("fragment") };
}

/** A constant that neither function declares is a slip, as it is without linking. */
function checkConstants({ vertex }: Pipeline): void {
  const unknown = vertex.diagnostics.find(({ code }) => code === "unknown-constant");
  if (unknown) {
    throw failure("invalid-option", unknown.message, '"metal2vulkan inspect" lists the constants');
  }
}

/** Writes both stages and `layout.json`, or nothing. */
export async function link(
  input: string,
  fragmentInput: string | undefined,
  flags: LinkFlags,
  translator: AsyncTranslator,
): Promise<number> {
  if (flags.output === "-") throw usageError("link writes five files", "give a folder with -o");
  const folder = flags.output ?? `${input === "-" ? "link" : parse(input).name}.out/`;
  const inputs = { vertex: input, fragment: fragmentInput ?? input };
  const options = await readOptions(flags, undefined);
  const stems = await stemsOf(flags);
  const plan = stages.map((stage) => ({
    stage,
    ...filesIn(folder, stems[stage], options.target ?? "spirv"),
  }));
  const layout = join(folder, "layout.json");
  checkPaths(
    [layout, ...plan.flatMap(({ code, reflection }) => [code, reflection])],
    [input, inputs.fragment, ...settingsFiles(flags)],
  );

  const { vertex, fragment } = flags;
  const first = await openLibrary(input, flags, translator);
  let library = first;
  let pipeline: Pipeline;
  try {
    if (inputs.fragment !== input) library = await openLibrary(inputs.fragment, flags, translator);
    pipeline = await first.link({ vertex, fragment: { name: fragment, library } }, options);
  } finally {
    first.close();
    library.close();
  }
  checkConstants(pipeline);

  writeFiles([
    ...plan.flatMap(({ stage, code, reflection }) => [
      { path: code, data: encode(pipeline[stage].code) },
      { path: reflection, data: terminal.toJson(pipeline[stage].reflection) },
    ]),
    { path: layout, data: terminal.toJson(pipeline.layout) },
  ]);
  const reports = plan.map(({ stage, code: output }): Report => {
    const { reflection, diagnostics } = pipeline[stage];
    const entry = flags[stage];
    return {
      input: inputs[stage],
      entry,
      stage: reflection.stage,
      ok: true,
      output,
      reflection,
      diagnostics,
    };
  });
  for (const { stage } of plan) {
    await terminal.reportDiagnostics(inputs[stage], pipeline[stage].diagnostics);
  }
  await terminal.reportOnCall(
    unusedSlots(
      options,
      stages.map((stage) => pipeline[stage].reflection),
    ),
  );
  if (flags.json) await terminal.writeOut(terminal.toJson(reports));
  const print = flags.json ? terminal.writeError : terminal.writeOut;
  await print(printable(`PASS: linked ${vertex} and ${fragment} to ${folder}`) + "\n");
  return exitStatus.passed;
}
