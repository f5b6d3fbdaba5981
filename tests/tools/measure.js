// Runs in Node and in browsers, so it imports nothing.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function unlessRefused(action) {
  try {
    return action();
  } catch (error) {
    const codes = error.diagnostics?.map(({ code }) => code);
    if (!codes || codes.includes("invalid-option")) throw error;
    return undefined;
  }
}

/**
 * Times each entry point that translates, in milliseconds: `read` by LLVM alone, `unvalidated` and
 * `validated`. An untimed pass warms the code, and each time is the median of the rounds after it.
 */
export function measure(translator, files, options, rounds) {
  const kinds = {
    read: (library, name) => library.decode(name),
    unvalidated: (library, name) => library.translate(name, { ...options, validate: false }),
    validated: (library, name) => library.translate(name, { ...options, validate: true }),
  };
  const entries = [];
  let refused = 0;
  for (const { project, name: file, bytes } of files) {
    const library = unlessRefused(() => translator.open(bytes));
    for (const { name } of library?.functions ?? []) {
      if (unlessRefused(() => kinds.validated(library, name))) {
        const times = { read: [], unvalidated: [], validated: [] };
        entries.push({ project, file, name, library, times });
      } else {
        refused++;
      }
    }
  }
  // After the last refusal, which may have replaced the instance, this opens every library again.
  for (const entry of entries) entry.instructions = entry.library.decode(entry.name);

  for (let round = 0; round < rounds; round++) {
    for (const { library, name, times } of entries) {
      for (const [kind, action] of Object.entries(kinds)) {
        const start = performance.now();
        action(library, name);
        times[kind].push(performance.now() - start);
      }
    }
  }
  const timings = entries.map(({ project, file, name, instructions, times }) => {
    const medians = Object.entries(times).map(([kind, values]) => [kind, median(values)]);
    return { project, file, entry: name, instructions, ...Object.fromEntries(medians) };
  });
  return { timings, refused };
}
