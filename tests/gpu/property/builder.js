/**
 * Builds a structured LLVM function together with the JavaScript steps that evaluate it. A step
 * takes one thread's values by SSA name: an i32 is a signed number, loaded data is bytes, and a
 * pointer is `{memory, offset}`.
 */
export class Builder {
  lines = ["entry:"];
  steps = [];
  label = "entry";
  #names = 0;

  constructor(typedPointers) {
    this.typedPointers = typedPointers;
  }

  name(stem = "v") {
    return `${stem}${this.#names++}`;
  }

  line(text, step) {
    this.lines.push(`  ${text}`);
    if (step) this.steps.push(step);
  }

  /** An instruction with a result. `compute` may be left out if no step reads that result. */
  value(instruction, compute) {
    const name = `%${this.name()}`;
    this.line(
      `${name} = ${instruction}`,
      compute && ((values) => (values[name] = compute(values))),
    );
    return name;
  }

  startBlock(label) {
    this.lines.push(`${label}:`);
    this.label = label;
  }

  /** Calls `build` and gives its result, with the steps that it added as a function of their own. */
  nested(build) {
    const outer = this.steps;
    const steps = (this.steps = []);
    const result = build();
    this.steps = outer;
    return { result, label: this.label, run: (values) => steps.forEach((step) => step(values)) };
  }

  pointerType(pointee, space) {
    const qualifier = space === 0 ? "" : ` addrspace(${space})`;
    return this.typedPointers ? `${pointee}${qualifier}*` : `ptr${qualifier}`;
  }

  /** The name of `pointer` as a pointer to `pointee`. */
  cast(pointer, pointee) {
    if (!this.typedPointers || pointer.pointee === pointee) return pointer.name;
    const [from, to] = [pointer.pointee, pointee].map((to) => this.pointerType(to, pointer.space));
    return this.value(`bitcast ${from} ${pointer.name} to ${to}`);
  }

  /** The same with its type in front. */
  operand(pointer, pointee) {
    return `${this.pointerType(pointee, pointer.space)} ${this.cast(pointer, pointee)}`;
  }

  /** A pointer's part in the name of an intrinsic. */
  suffix({ space }) {
    return `p${space}${this.typedPointers ? "i8" : ""}`;
  }
}
