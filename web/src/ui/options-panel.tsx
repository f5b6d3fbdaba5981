import type { EffectOptions } from "metal2vulkan/worker";
import { useMemo } from "preact/hooks";
import {
  minimalProfile,
  type PageOptions,
  subgroupSizes,
  writableTextures,
} from "../model/options";
import type { Session } from "../model/session";
import { own } from "../own";
import { pickFile } from "./open";
import { Check, Row, Select } from "./widgets";

interface Props {
  session: Session;
}

function Constants({ session }: Props) {
  const { signature, options } = session.state;
  if (!signature?.constants.length) return null;
  return (
    <>
      <h2>Function constants</h2>
      {signature.constants.map(({ name, type, index }) => {
        const value = own(options.constants, name) ?? "";
        const set = (text: string) => {
          session.setOptions({ constants: { ...options.constants, [name]: text } });
        };
        return (
          <Row key={index} label={name} note={type}>
            {type === "bool" ? (
              <Select
                label={name}
                choices={[["", "unset"], "true", "false"]}
                value={value}
                onChange={set}
              />
            ) : (
              <input
                aria-label={name}
                placeholder="unset"
                value={value}
                onInput={(event) => {
                  set(event.currentTarget.value);
                }}
              />
            )}
          </Row>
        );
      })}
      <Check
        label="Fold unset ones as undefined"
        title="Otherwise they stay specialization constants"
        value={options.foldUnsetConstants}
        onChange={(foldUnsetConstants) => {
          session.setOptions({ foldUnsetConstants });
        }}
      />
    </>
  );
}

/** What an effect's signature does not tell. A choice stays on show when it makes the translation fail. */
function Effect({ session }: Props) {
  const { result, entry, signature, options } = session.state;
  if (!entry || result?.name !== entry.name) return null;
  const chosen = own(options.effects, entry.name) ?? {};
  const set = (change: EffectOptions) => {
    session.setOptions({ effects: { ...options.effects, [entry.name]: { ...chosen, ...change } } });
  };
  const { effect, bindings = [] } = result.translation?.reflection ?? {};
  const isCoreImage = effect?.startsWith("core_image");
  const images = (chosen.images ?? []).map(String);
  const colors = bindings
    .flatMap((it) =>
      isCoreImage && it.kind === "buffer" && it.metalIndex === 0 ? (it.layout.members ?? []) : [],
    )
    .filter(({ type }) => type === "float4" || type === "half4")
    .map(({ name }) => name);
  const checks = [
    (effect === "color" || chosen.fill) && (
      <Check
        key="fill"
        label="It is a shape style"
        title="Its colour is then an argument, and no pixel of a view"
        value={chosen.fill ?? false}
        onChange={(fill) => {
          set({ fill });
        }}
      />
    ),
    ...[...new Set([...images, ...colors])].sort().map((name) => (
      <Check
        key={`image ${name}`}
        label={`${name} is an image`}
        title="AIR does not tell a sample_t from a float4"
        value={images.includes(name)}
        onChange={(on) => {
          set({ images: on ? [...images, name] : images.filter((other) => other !== name) });
        }}
      />
    )),
    ((isCoreImage && signature?.arguments.length === 0) || chosen.destination === false) && (
      <Check
        key="destination"
        label="A last float2 is the destination"
        value={chosen.destination ?? true}
        onChange={(destination) => {
          set({ destination });
        }}
      />
    ),
  ].filter(Boolean);
  return checks.length === 0 ? null : (
    <>
      <h2>Effect</h2>
      {checks}
    </>
  );
}

function Device({ session }: Props) {
  const { target, webGpuDevice, profile } = session.state.options;
  if (target === "wgsl") {
    return (
      <Select
        label="Device"
        choices={[
          ["any", "any, half as f32"],
          ["core", "core WebGPU"],
          ["f16", "f16, subgroups"],
        ]}
        value={webGpuDevice}
        onChange={(chosen) => {
          session.setOptions({ webGpuDevice: chosen });
        }}
      />
    );
  }
  const current = !profile ? "any" : profile === minimalProfile ? "minimal" : "loaded";
  const load = (file: File) => {
    file.text().then(
      (text) => {
        session.setOptions({ profile: text });
      },
      (error: unknown) => {
        session.report(`Cannot read ${file.name}`, error);
      },
    );
  };
  return (
    <Select
      label="Device"
      choices={[
        ["any", "any features"],
        ["minimal", "bare Vulkan 1.2"],
        ...(current === "loaded" ? [["loaded", "your profile"] as const] : []),
        ["load", "load a profile…"],
      ]}
      value={current}
      onChange={(chosen) => {
        if (chosen === "load") pickFile(load, ".json");
        session.setOptions(
          chosen === "load" ? {} : { profile: chosen === "minimal" ? minimalProfile : "" },
        );
      }}
    />
  );
}

export function OptionsPanel({ session }: Props) {
  const { options, signature, entry, result } = session.state;
  const set =
    <Key extends keyof PageOptions>(key: Key) =>
    (value: PageOptions[Key]) => {
      session.setOptions({ [key]: value });
    };
  const isWgsl = options.target === "wgsl";
  const hasHalves = useMemo(
    () => Boolean(result?.translation && / x half>|\bhalf %/.test(result.air)),
    [result],
  );
  const hasThreads = entry && ["kernel", "object", "mesh"].includes(entry.stage);
  return (
    <section class="options form" aria-label="Options">
      <Constants session={session} />
      <Effect session={session} />
      <h2>{isWgsl ? "WebGPU" : "Vulkan"} options</h2>
      <Row label="Device">
        <Device session={session} />
      </Row>
      {isWgsl && options.webGpuDevice !== "f16" && hasHalves && (
        <small>With f16, this function&rsquo;s halves take less code.</small>
      )}
      <Row label="Subgroup size">
        <Select
          label="Subgroup size"
          choices={[["", "any"], ...subgroupSizes]}
          value={options.subgroupSize}
          onChange={set("subgroupSize")}
        />
      </Row>
      {(hasThreads || options.threadgroupSize) && (
        <Row label="Threadgroup">
          <input
            aria-label="Threadgroup size"
            placeholder="specialized"
            value={options.threadgroupSize}
            onInput={(event) => {
              set("threadgroupSize")(event.currentTarget.value);
            }}
          />
        </Row>
      )}
      {isWgsl &&
        signature &&
        writableTextures(signature).map(({ name, formats }) => (
          <Row key={name} label={name} note="format">
            <Select
              label={`Format of ${name}`}
              choices={formats}
              value={
                formats.find((format) => format === own(options.textureFormats, name)) ??
                formats[0] ??
                ""
              }
              onChange={(format) => {
                set("textureFormats")({ ...options.textureFormats, [name]: format });
              }}
            />
          </Row>
        ))}
      {hasThreads && (
        <Check
          label="Exact grid"
          title="As dispatchThreads: the grid need not be a multiple of the threadgroup"
          value={options.exactGrid}
          onChange={set("exactGrid")}
        />
      )}
      {(entry?.stage === "vertex" || entry?.stage === "mesh") && !isWgsl && (
        <Check
          label="Flip y"
          title="Off for hosts that use a viewport of negative height"
          value={options.flipY}
          onChange={set("flipY")}
        />
      )}
      {!isWgsl && (
        <Check
          label="Word access"
          title="Reads and writes buffers by scalars"
          value={options.wordAccess}
          onChange={set("wordAccess")}
        />
      )}
      <details open={options.more ? true : undefined}>
        <summary>Further options</summary>
        <textarea
          aria-label="Further options, as JSON"
          rows={3}
          spellcheck={false}
          placeholder={'{"unalignedBuffers": [0]}'}
          value={options.more}
          onInput={(event) => {
            set("more")(event.currentTarget.value);
          }}
        />
      </details>
    </section>
  );
}
