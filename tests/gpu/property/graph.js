/**
 * Random control-flow graphs that always end.
 *
 * Blocks are in a list. A conditional jump backwards needs fuel, and its other edge goes forwards.
 * An unconditional one goes to a block that, without fuel, jumps to beyond its source.
 */
import { times } from "../support/random.js";

/** The dominators of each block that `blocks[0]` reaches, the block itself included. */
export function dominators(blocks) {
  const reachable = (avoided) => {
    const seen = new Set(blocks[0] === avoided ? [] : [blocks[0]]);
    for (const block of seen)
      for (const next of block.targets) if (next !== avoided) seen.add(next);
    return seen;
  };
  const result = new Map([...reachable()].map((block) => [block, []]));
  for (const dominator of result.keys()) {
    const without = reachable(dominator);
    for (const [block, list] of result) if (!without.has(block)) list.push(dominator);
  }
  return result;
}

/** Whether a cycle is left once every edge to a dominator is taken away. */
export function isIrreducible(blocks) {
  const dominating = dominators(blocks);
  const finished = new Set();
  const hasCycle = (block, path) => {
    if (path.includes(block)) return true;
    if (finished.has(block)) return false;
    finished.add(block);
    return block.targets.some(
      (next) => !dominating.get(block).includes(next) && hasCycle(next, [...path, block]),
    );
  };
  return hasCycle(blocks[0], []);
}

function addForwardEdges(random, blocks, returns) {
  const reached = new Set();
  const last = blocks.length - 1;
  blocks.slice(0, -1).forEach((block, index) => {
    const nextIsReached = reached.has(index + 1);
    if (returns && nextIsReached && random.chance(0.12)) return;
    const degree = random.pick([1, 1, 2, 2, 2, 2, 2, random.int(3, 6)]);
    const ahead = () =>
      random.int(index + 1, random.chance(0.7) ? Math.min(index + 3, last) : last);
    const targets = times(degree, ahead);
    if (!nextIsReached) targets[random.int(0, degree - 1)] = index + 1;
    for (const target of targets) reached.add(target);
    block.targets = targets.map((target) => blocks[target]);
  });
}

function addBackEdges(random, blocks, reducible) {
  const dominating = dominators(blocks);
  blocks.forEach((block, index) => {
    if (block.targets.length === 0 || !random.chance(0.35)) return;
    const target = random.pick(reducible ? dominating.get(block) : blocks.slice(0, index + 1));
    const leavesBeyond = target.targets.length > 1 && blocks.indexOf(target.targets[0]) > index;
    if (leavesBeyond && target !== block && block.targets.length === 1 && random.chance(0.8)) {
      block.targets = [target];
      target.burnsFuel = true;
    } else {
      block.targets.splice(random.int(1, block.targets.length), 0, target);
      block.burnsFuel = true;
    }
  });
}

/**
 * Blocks `{targets, burnsFuel}`, entry first. One that burns fuel takes its first target when there
 * is none left. The last has no targets, and with `returns` others may have none either.
 */
export function randomGraph(random, count, { reducible, returns }) {
  const blocks = times(count, () => ({ targets: [], burnsFuel: false }));
  addForwardEdges(random, blocks, returns);
  addBackEdges(random, blocks, reducible);
  return blocks;
}
