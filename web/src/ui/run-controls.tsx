// How the preview draws or dispatches.

import type { Session } from "../model/session";
import type { Plan } from "../preview/protocol";
import { maxElements, maxThreads, meshNames, pictureSizes, type Triple } from "../preview/settings";
import { Check, NumberInput, Row, Select } from "./widgets";

function Grid({
  label,
  value,
  most,
  onChange,
}: {
  label: string;
  value: Triple;
  most: number;
  onChange: (value: Triple) => void;
}) {
  const total = value[0] * value[1] * value[2];
  return (
    <Row label={label}>
      <div class="lanes">
        {value.map((extent, axis) => (
          <NumberInput
            key={axis}
            label={`${label} ${"xyz".charAt(axis)}`}
            whole
            min={1}
            max={Math.floor(most / (total / extent))}
            value={extent}
            onChange={(given) => {
              onChange(value.with(axis, given) as Triple);
            }}
          />
        ))}
      </div>
    </Row>
  );
}

export function RunControls({ session, plan }: { session: Session; plan: Plan | undefined }) {
  const { entry, partners, preview } = session.state;
  const names = partners?.name === entry?.name ? (partners?.names ?? []) : [];
  if (!plan && names.length === 0) return null;
  const [other, stock] =
    entry?.stage === "vertex"
      ? ["Fragment function", "shading by depth"]
      : ["Vertex function", "full-screen triangle"];
  const { mesh, dispatch } = plan ?? {};
  const hasPictures = dispatch?.hasTextures ?? plan !== undefined;
  return (
    <>
      <h2>{dispatch ? "Dispatch" : "Draw"}</h2>
      {names.length > 0 && (
        <Row label={other}>
          <Select
            label={other}
            choices={[["", stock], ...names]}
            value={session.partner?.name ?? ""}
            onChange={(partner) => {
              session.setPreview({ partner });
            }}
          />
        </Row>
      )}
      {mesh && (
        <Row label="Mesh and scale">
          <div class="lanes">
            <Select
              label="Mesh"
              choices={meshNames}
              value={preview.mesh ?? mesh.name}
              onChange={(name) => {
                session.setPreview({ mesh: name });
              }}
            />
            <NumberInput
              label="Mesh scale"
              value={preview.meshScale ?? mesh.scale}
              onChange={(meshScale) => {
                session.setPreview({ meshScale });
              }}
            />
          </div>
        </Row>
      )}
      {mesh && (
        <Check
          label="Texture coordinates in pixels"
          value={preview.pixelUvs ?? mesh.pixelUvs}
          onChange={(pixelUvs) => {
            session.setPreview({ pixelUvs });
          }}
        />
      )}
      {dispatch && (
        <>
          <Grid
            label="Threads"
            value={preview.threads ?? dispatch.threads}
            most={maxThreads}
            onChange={(threads) => {
              session.setPreview({ threads });
            }}
          />
          <Grid
            label="Per threadgroup"
            value={preview.threadgroup ?? dispatch.threadgroup}
            most={1024}
            onChange={(threadgroup) => {
              session.setPreview({ threadgroup });
            }}
          />
          {dispatch.elements !== undefined && (
            <Row label="Buffer length">
              <NumberInput
                label="Buffer length"
                whole
                min={1}
                max={maxElements}
                value={preview.elements ?? dispatch.elements}
                onChange={(elements) => {
                  session.setPreview({ elements });
                }}
              />
            </Row>
          )}
        </>
      )}
      {hasPictures && (
        <Row label="Picture size">
          <Select
            label="Picture size"
            choices={pictureSizes.map((size) => [String(size), `${size} × ${size}`] as const)}
            value={String(preview.size)}
            onChange={(size) => {
              session.setPreview({ size: Number(size) });
            }}
          />
        </Row>
      )}
    </>
  );
}
