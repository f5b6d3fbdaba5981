import { TranslationError } from "../diagnostic.js";
import type { Words } from "../library.js";
import type { TranslateOptions } from "../options.js";
import { mapInLanes } from "../worker/lanes.js";
import type { AsyncTranslator } from "../worker/translator.js";
import type { TranslateFlags } from "./arguments.js";
import {
  checkPaths,
  chooseOutput,
  type Destination,
  planDestinations,
  targetOf,
} from "./destinations.js";
import { exitStatus, failure, isOnlyCalled, refusalOf, usageError } from "./failure.js";
import { findInputs } from "./input-files.js";
import { printable, printableLines } from "./printable.js";
import { ProgressLine } from "./progress.js";
import { failedReport, type Report } from "./report.js";
import { isSelection, namesOf, type OpenedInput, withInputs } from "./selection.js";
import * as terminal from "./terminal.js";
import { checkConstantNames, readOptions, settingsFiles } from "./translate-options.js";
import { unusedSlots } from "./unused-slots.js";
import type { IsStale } from "./watch.js";
import { type OutputFile, writeFiles } from "./write-files.js";

interface Outcome {
  report: Report;
  files: OutputFile[];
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
  await terminal.writeOut(onTerminal ? printableLines(data) : data);
}

function refuseIfEmpty(input: OpenedInput): OpenedInput {
  if (!isSelection(input) || input.library.functions.length > 0) return input;
  const error = failure("no-functions", "it holds no functions", "give one with entry points");
  return { path: input.path, subfolder: input.subfolder, diagnostics: error.diagnostics };
}

async function attempt(destination: Destination, options: TranslateOptions): Promise<Outcome> {
  const { input, info, code: codePath, reflection: reflectionPath } = destination;
  const files: OutputFile[] = [];
  let report: Report;
  try {
    const { code, reflection, diagnostics } = await input.library.translate(info.name, options);
    files.push({ path: codePath, data: encode(code) });
    if (reflectionPath) files.push({ path: reflectionPath, data: terminal.toJson(reflection) });
    report = {
      ...failedReport(input.path, diagnostics, info),
      stage: reflection.stage,
      ok: true,
      output: codePath,
      reflection,
    };
  } catch (error) {
    report = failedReport(input.path, refusalOf(error), info);
  }
  // The constants are meant for the whole selection, against which they have been checked.
  report.diagnostics = report.diagnostics.filter(({ code }) => code !== "unknown-constant");
  return { report, files };
}

async function attemptAll(plan: readonly Destination[], options: TranslateOptions, jobs: number) {
  const progress = new ProgressLine(plan.length);
  try {
    return await mapInLanes(plan, 2 * jobs, async (destination) => {
      const outcome = await attempt(destination, options);
      progress.advance(destination.info.name);
      return outcome;
    });
  } finally {
    progress.clear();
  }
}

/** Leaves out what only other functions call, unless it was named or there is nothing else. */
function withoutCallees(outcomes: Outcome[], planned: number, flags: TranslateFlags): Outcome[] {
  const rest = outcomes.filter(({ report }) => !isOnlyCalled(report.diagnostics));
  return namesOf(flags).size > 0 || outcomes.length - rest.length === planned ? outcomes : rest;
}

function failureLine(reports: readonly Report[]): string {
  const functions = reports.filter(({ entry }) => entry !== null);
  const refused = functions.filter(({ ok }) => !ok).length;
  const inputs = reports.length - functions.length;
  const first = inputs > 0 ? `${terminal.count(inputs, "input")} and ` : "";
  return `FAIL: refused ${first}${refused} of ${terminal.count(functions.length, "function")}\n`;
}

/** Nothing is written until every function has been tried, so a wrong call leaves no files. */
export async function translate(
  given: readonly string[],
  outputFile: string | undefined,
  flags: TranslateFlags,
  translator: AsyncTranslator,
  isStale: IsStale,
): Promise<number> {
  const files = findInputs(given);
  const output = chooseOutput(files, outputFile, flags);
  const options = await readOptions(flags, targetOf(output));
  return withInputs(files, flags, translator, async (opened) => {
    const inputs = opened.map(refuseIfEmpty);
    const [first] = inputs;
    if (first && !first.subfolder && !isSelection(first)) {
      throw new TranslationError(first.diagnostics);
    }
    const selections = inputs.filter(isSelection);
    const plan = await planDestinations(output, selections, options.target ?? "spirv", flags);
    const paths = plan.flatMap(({ code, reflection }) => [code, reflection ?? []].flat());
    checkPaths(paths, [...files.map(({ path }) => path), ...settingsFiles(flags)]);
    checkStandardOutput(paths, options, flags);
    if (selections.length === inputs.length) await checkConstantNames(options, selections);

    const due = plan.filter(({ input }) => isStale(input.path));
    translator.expect(due.length);
    const tried = await attemptAll(due, options, translator.jobs);
    const outcomes = withoutCallees(tried, plan.length, flags);
    const order = new Map<string | null, number>(files.map(({ path }, index) => [path, index]));
    const reports = inputs
      .flatMap((input) => (isSelection(input) ? [] : failedReport(input.path, input.diagnostics)))
      .concat(outcomes.map(({ report }) => report))
      .sort((a, b) => (order.get(a.input) ?? 0) - (order.get(b.input) ?? 0));
    for (const { input, diagnostics } of reports) {
      await terminal.reportDiagnostics(input ?? "", diagnostics);
    }
    await deliver(outcomes.flatMap((outcome) => outcome.files));
    if (flags.json) await terminal.writeOut(terminal.toJson(reports));
    if (reports.some(({ ok }) => !ok)) {
      await terminal.writeError(failureLine(reports));
      return exitStatus.refused;
    }

    if (due.length === plan.length) {
      const reflections = reports.flatMap(({ reflection }) => reflection ?? []);
      await terminal.reportOnCall(unusedSlots(options, reflections));
    }
    const total = terminal.count(reports.length, "function");
    const place = output.path === "-" ? "standard output" : printable(output.path);
    const print = flags.json || paths.includes("-") ? terminal.writeError : terminal.writeOut;
    const callees = tried.length - outcomes.length;
    const aside = callees > 0 ? `, and left out ${callees} that only others call` : "";
    await print(`PASS: translated ${total} to ${place}${aside}\n`);
    return exitStatus.passed;
  });
}
