import type { Diagnostic } from "../diagnostic.js";
import type { FunctionInfo, Stage, Words } from "../library.js";
import type { TranslateOptions } from "../options.js";
import type { Reflection } from "../reflection.js";
import type { TranslateFlags } from "./arguments.js";
import { checkPaths, chooseOutput, planDestinations, targetOf } from "./destinations.js";
import { exitStatus, failure, refusalOf, usageError } from "./failure.js";
import { openInput } from "./input.js";
import * as terminal from "./terminal.js";
import type { TranslatorThread } from "./thread.js";
import { checkConstantNames, readOptions } from "./translate-options.js";
import { type OutputFile, writeFiles } from "./write-files.js";

/** An element of `--json`. */
export interface Report {
  input: string | null;
  entry: string | null;
  stage: Stage | null;
  ok: boolean;
  output: string | null;
  reflection: Reflection | null;
  diagnostics: Diagnostic[];
}

export function failedReport(
  input: string | null,
  diagnostics: Diagnostic[],
  info?: FunctionInfo,
): Report {
  const [entry, stage] = [info?.name ?? null, info?.stage ?? null];
  return { input, entry, stage, ok: false, output: null, reflection: null, diagnostics };
}

function checkStandardOutput(paths: string[], options: TranslateOptions, flags: TranslateFlags) {
  if (paths.filter((path) => path === "-").length + Number(flags.json ?? false) > 1) {
    throw usageError(
      "standard output can take only one of the module, --emit-meta and --json",
      "give the others a file, as in -o out.spv",
    );
  }
  if (paths[0] === "-" && (options.target ?? "spirv") === "spirv" && process.stdout.isTTY) {
    throw usageError(
      "SPIR-V is binary, and standard output is a terminal",
      "give -o FILE, or --target spvasm to read it",
    );
  }
}

export function encode(code: Words | string): Uint8Array | string {
  return typeof code === "string" ? code : new Uint8Array(code.buffer);
}

async function deliver(files: readonly OutputFile[]): Promise<void> {
  writeFiles(files.filter(({ path }) => path !== "-"));
  const data = files.find(({ path }) => path === "-")?.data;
  if (data === undefined) return;
  const onTerminal = typeof data === "string" && process.stdout.isTTY;
  await terminal.writeOut(onTerminal ? terminal.printableLines(data) : data);
}

/** Nothing is written until every function has been tried, so a wrong call leaves no files. */
export async function translate(
  input: string,
  outputFile: string | undefined,
  flags: TranslateFlags,
  thread: TranslatorThread,
): Promise<number> {
  const output = chooseOutput(input, outputFile, flags);
  const options = await readOptions(flags, targetOf(output));
  const selection = await openInput(input, flags, thread);
  if (selection.all.length === 0) {
    throw failure("no-functions", "it holds no functions", "give a library with entry points");
  }
  const plan = await planDestinations(output, selection, options.target ?? "spirv", flags);
  const paths = plan.flatMap(({ code, reflection }) => (reflection ? [code, reflection] : [code]));
  checkPaths(paths, [input, flags.options ?? input, flags.profile ?? input]);
  checkStandardOutput(paths, options, flags);
  await checkConstantNames(options, selection.selected, thread);

  const reports: Report[] = [];
  const files: OutputFile[] = [];
  for (const { info, code: codePath, reflection: reflectionPath } of plan) {
    let report: Report;
    try {
      const { code, reflection, diagnostics } = await thread.translate(info.name, options);
      files.push({ path: codePath, data: encode(code) });
      if (reflectionPath) files.push({ path: reflectionPath, data: terminal.toJson(reflection) });
      report = {
        ...failedReport(input, diagnostics, info),
        stage: reflection.stage,
        ok: true,
        output: codePath,
        reflection,
      };
    } catch (error) {
      report = failedReport(input, refusalOf(error), info);
    }
    // The constants are meant for the whole selection, against which they have been checked.
    report.diagnostics = report.diagnostics.filter(({ code }) => code !== "unknown-constant");
    await terminal.reportDiagnostics(input, report.diagnostics);
    reports.push(report);
  }
  await deliver(files);
  if (flags.json) await terminal.writeOut(terminal.toJson(reports));

  const refused = reports.filter(({ ok }) => !ok).length;
  const total = terminal.count(reports.length, "function");
  if (refused > 0) {
    await terminal.writeError(`FAIL: refused ${refused} of ${total}\n`);
    return exitStatus.refused;
  }
  const place = output.path === "-" ? "standard output" : terminal.printable(output.path);
  const print = flags.json || paths.includes("-") ? terminal.writeError : terminal.writeOut;
  await print(`PASS: translated ${total} to ${place}\n`);
  return exitStatus.passed;
}
