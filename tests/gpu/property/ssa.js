/** Writes blocks that assign to variables as LLVM's SSA form, with phis only where values meet. */

class BlockWriter {
  lines = [];

  constructor(label, values) {
    this.label = label;
    /** The SSA value that each variable has now. */
    this.values = values;
  }

  line(text) {
    this.lines.push(text);
  }

  value(instruction) {
    const name = `%${this.label}.${this.lines.length}`;
    this.line(`${name} = ${instruction}`);
    return name;
  }
}

/** Replaces each phi that merges only one value by that value. */
function removeTrivialPhis(phis) {
  const replaced = new Map();
  const resolve = (name) => (replaced.has(name) ? resolve(replaced.get(name)) : name);
  for (let size = -1; size !== replaced.size;) {
    size = replaced.size;
    for (const { name, incoming } of phis.filter(({ name }) => !replaced.has(name))) {
      const sources = new Set(incoming.map(({ value }) => resolve(value)));
      sources.delete(name);
      if (sources.size === 1) replaced.set(name, [...sources][0]);
    }
  }
  return resolve;
}

/**
 * `initial` gives each variable's value at the end of the block `%entry`, which the caller writes.
 * `writeBlock(block, writer, labelOf)` writes a block's instructions and its terminator.
 */
export function writeSsa(blocks, initial, typeOf, writeBlock) {
  const variables = Object.keys(initial);
  const labelOf = (block) => `b${blocks.indexOf(block)}`;
  const phiName = (block, variable) => `%phi.${labelOf(block)}.${variable}`;
  const edges = [{ from: new BlockWriter("entry", initial), to: blocks[0] }];
  const writers = blocks.map((block) => {
    const values = Object.fromEntries(variables.map((name) => [name, phiName(block, name)]));
    const writer = new BlockWriter(labelOf(block), values);
    writeBlock(block, writer, labelOf);
    edges.push(...block.targets.map((to) => ({ from: writer, to })));
    return writer;
  });
  const phis = blocks.flatMap((block) =>
    variables.map((variable) => ({
      block,
      name: phiName(block, variable),
      type: typeOf(variable),
      incoming: edges
        .filter(({ to }) => to === block)
        .map(({ from }) => ({ label: from.label, value: from.values[variable] })),
    })),
  );

  const resolve = removeTrivialPhis(phis);
  const text = blocks.flatMap((block, index) => [
    `${labelOf(block)}:`,
    ...phis
      .filter((phi) => phi.block === block && resolve(phi.name) === phi.name)
      .map(({ name, type, incoming }) => {
        const pairs = incoming.map(({ label, value }) => `[ ${value}, %${label} ]`);
        return `  ${name} = phi ${type} ${pairs.join(", ")}`;
      }),
    ...writers[index].lines.map((line) => `  ${line}`),
  ]);
  return `  br label %b0\n${text.join("\n").replace(/%phi\.\w+\.\w+/g, resolve)}`;
}
