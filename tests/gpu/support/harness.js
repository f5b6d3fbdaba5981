/**
 * Runs translated functions on Vulkan, in Metal's terms.
 *
 * A buffer is a typed array or a DataView. Views of one ArrayBuffer are one Metal buffer, bound at
 * their byte offsets. A texture is `{format, size, data, dimension?, layers?, levels?, samples?}`. Results
 * are written back into those arrays. A job with `timedRuns` runs so often, and gives the milliseconds of each.
 */
import { Connection } from "./connection.js";

let connection;

export async function disconnect() {
  const closing = connection;
  connection = undefined;
  await closing?.close();
}

export const isBusy = () => connection?.busy;

const request = (json, blobs) => (connection ??= new Connection()).request(json, blobs);
const bytesOf = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const size3 = (size) => size && [size, 1, 1].flat().slice(0, 3);
const mapValues = (object = {}, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const lanes = (value) =>
  [value].flat().map((lane) => (typeof lane === "bigint" ? `${lane}` : lane));

function indexIn(list, item) {
  if (!list.includes(item)) list.push(item);
  return list.indexOf(item);
}

const addresses = new WeakMap();

/** The device address that a view had in its last job. */
export const addressOf = (view) => BigInt(addresses.get(view.buffer)) + BigInt(view.byteOffset);

class Job {
  #blobs = [];
  #buffers = [];
  #textures = [];

  view = (view) => ({ buffer: indexIn(this.#buffers, view.buffer), offset: view.byteOffset });
  texture = (texture) => indexIn(this.#textures, texture);
  attachment = ({ texture, clear }) => ({
    texture: this.texture(texture),
    clear: typeof clear === "number" ? [clear, 0, 0, 0] : clear,
  });

  function({
    code,
    reflection,
    constants,
    buffers,
    textures,
    samplers,
    argumentBuffers,
    ...state
  }) {
    return {
      buffersByRole: mapValues(state.buffersByRole, this.view),
      tileSize: state.tileSize,
      threadgroupSize: size3(state.threadgroupSize),
      threadgroupMemory: state.threadgroupMemory,
      code: this.#blob(bytesOf(code)),
      reflection,
      constants: mapValues(constants, lanes),
      buffers: mapValues(buffers, this.view),
      textures: mapValues(textures, this.texture),
      samplers,
      argumentBuffers: mapValues(argumentBuffers, (members) => ({
        samplers: members.samplers,
        textures: mapValues(members.textures, this.texture),
      })),
    };
  }

  async run({ timedRuns, ...command }, pointers = [], worlds = []) {
    const scenes = worlds.map(({ at, ...scene }) => ({ ...scene, at: this.view(at) }));
    const links = pointers.map(({ at, to }) => [this.view(at), this.view(to)]);
    const buffers = this.#buffers.map((buffer) => ({
      data: this.#blob(new Uint8Array(buffer)),
      pointers: {},
    }));
    for (const [at, to] of links) buffers[at.buffer].pointers[at.offset] = to;
    const textures = this.#textures.map(({ data, size, ...rest }) => ({
      ...rest,
      size: size3(size),
      data: data && this.#blob(bytesOf(data)),
    }));

    const resources = { buffers, textures, scenes, timedRuns };
    const reply = await request({ ...command, resources }, this.#blobs);
    reply.addresses?.forEach((address, index) => addresses.set(this.#buffers[index], address));
    const targets = [
      ...this.#buffers.map((buffer) => new Uint8Array(buffer)),
      ...this.#textures.map(({ data }) => data && bytesOf(data)),
    ];
    reply.blobs.forEach((blob, index) => targets[index]?.set(blob));
    return reply.milliseconds;
  }

  #blob(bytes) {
    return this.#blobs.push(bytes) - 1;
  }
}

export const deviceInfo = async () => (await request({ info: true })).info;

/**
 * `kernel` is a translation. A size is a number or up to three. `pointers` lists `{at, to}`: the 8
 * bytes where the view `at` starts hold the address of the view `to`. `scenes` is as in the harness.
 */
export function dispatch(kernel, state) {
  const job = new Job();
  const command = {
    kernel: job.function({ ...kernel, ...state }),
    threadgroupSize: size3(state.threadgroupSize),
    threadgroupMemory: state.threadgroupMemory,
    threadgroups: size3(state.threadgroups),
    threads: size3(state.threads),
    maxThreadgroupsAtOnce: state.maxThreadgroupsAtOnce,
    stageInOrigin: state.stageInOrigin,
    colors: mapValues(state.colors, job.attachment),
  };
  const { compileOnly, timedRuns } = state;
  return job.run({ dispatch: command, compileOnly, timedRuns }, state.pointers, state.scenes);
}

/**
 * `vertex` and `fragment` are translations together with their arguments. `indices` is a
 * Uint16Array or Uint32Array. `vertex` may be a mesh function; it and `object` then have a
 * `threadgroupSize`, and the draw has `threadgroups` or `threads`. The rest is as in the harness's `Draw`.
 */
export function draw({
  object,
  vertex,
  fragment,
  colors,
  depth,
  indices,
  compileOnly,
  timedRuns,
  ...state
}) {
  const job = new Job();
  const command = {
    count: indices?.length,
    ...state,
    threadgroups: size3(state.threadgroups),
    threads: size3(state.threads),
    object: object && job.function(object),
    vertex: job.function(vertex),
    fragment: fragment && job.function(fragment),
    colors: mapValues(colors, job.attachment),
    depth: depth && job.attachment(depth),
    indirect: state.indirect && job.view(state.indirect),
    indices: indices && {
      view: job.view(indices),
      bytesPerIndex: indices.BYTES_PER_ELEMENT,
      baseVertex: state.baseVertex,
    },
  };
  return job.run({ draw: command, compileOnly, timedRuns });
}
