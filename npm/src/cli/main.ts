import { CommanderError } from "commander";
import { formatDiagnostic, TranslationError } from "../diagnostic.js";
import { type Invocation, parseArguments } from "./arguments.js";
import { exitStatus, isWrongCall, usageError } from "./failure.js";
import { inspect } from "./inspect.js";
import { link } from "./link.js";
import { report, reportDiagnostics, toJson, writeOut } from "./terminal.js";
import type { TranslatorThread } from "./thread.js";
import { failedReport, translate } from "./translate.js";

const unbuiltCommands = new Map([
  ["playground", 'read a translation with "--target spvasm" instead'],
]);

/** Undefined when the call asked only for the help or the version. */
async function readInvocation(args: string[]): Promise<Invocation | undefined> {
  const [first = ""] = args;
  const alternative = unbuiltCommands.get(first);
  if (alternative) throw usageError(`the ${first} command is not supported yet`, alternative);

  let printed = "";
  try {
    return parseArguments(args, (text) => (printed += text));
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode !== 0) {
      const message = error.message.replace(/^error: |\.$/g, "").replaceAll("\n", " ");
      throw usageError(message, 'see "metal2vulkan --help"');
    }
    await writeOut(printed);
    return undefined;
  }
}

function run(invocation: Invocation, thread: TranslatorThread): Promise<number> {
  switch (invocation.command) {
    case "inspect":
      return inspect(invocation.input, invocation.flags, thread);
    case "link":
      return link(invocation.input, invocation.fragmentInput, invocation.flags, thread);
    case "translate":
      return translate(invocation.input, invocation.outputFile, invocation.flags, thread);
  }
}

/** Runs the command line and gives its exit status. */
export async function main(args: string[], thread: TranslatorThread): Promise<number> {
  let invocation: Invocation | undefined;
  try {
    invocation = await readInvocation(args);
    if (!invocation) return exitStatus.passed;
    return await run(invocation, thread);
  } catch (error) {
    if (!(error instanceof TranslationError)) throw error;
    const { diagnostics } = error;
    const input = invocation?.input ?? null;
    if (invocation ? invocation.flags.json : args.includes("--json")) {
      // The failure being reported may be that standard output is closed.
      await writeOut(toJson([failedReport(input, diagnostics)])).catch(() => undefined);
    }
    if (input !== null && !isWrongCall(diagnostics)) {
      await reportDiagnostics(input, diagnostics);
      return exitStatus.refused;
    }
    for (const diagnostic of diagnostics) {
      await report(diagnostic.severity, formatDiagnostic(diagnostic));
    }
    return exitStatus.wrongCall;
  }
}
