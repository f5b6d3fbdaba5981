// The texels of a texture: the user's picture, or a stock landscape.

const palettes = [
  ["#1b2a6b", "#f26d6d", "#ffd98a", "#7a3b78", "#2b1840"],
  ["#1479d1", "#bfe8ff", "#fffbe0", "#3f9d63", "#145238"],
  ["#05061f", "#2c4a8f", "#e8efff", "#1b2a55", "#080d22"],
  ["#d9480f", "#ffd43b", "#fff4e6", "#b0561c", "#5c2408"],
  ["#0b7285", "#c3fae8", "#ffffff", "#7fa8c9", "#35557a"],
  ["#5f3dc4", "#ffc9e3", "#fff0f6", "#c2559b", "#4a1d5e"],
] as const;

function paintLandscape(context: OffscreenCanvasRenderingContext2D, variant: number): void {
  const [zenith, horizon, sun, hills, shore] = palettes[variant % palettes.length] ?? palettes[0];
  const sky = context.createLinearGradient(0, 0, 0, 0.7);
  sky.addColorStop(0, zenith);
  sky.addColorStop(1, horizon);
  context.fillStyle = sky;
  context.fillRect(0, 0, 1, 1);
  context.fillStyle = sun;
  context.arc(0.66 - 0.12 * (variant % 4), 0.36, 0.14, 0, 2 * Math.PI);
  context.fill();
  for (const [level, color] of [
    [0.62, hills],
    [0.82, shore],
  ] as const) {
    context.beginPath();
    context.moveTo(0, 1);
    for (let step = 0; step <= 12; step++) {
      const wave =
        Math.sin(step * 2.4 + variant * 1.7 + level * 9) + Math.sin(step * 0.7 + variant);
      context.lineTo(step / 12, level + 0.045 * wave);
    }
    context.lineTo(1, 1);
    context.fillStyle = color;
    context.fill();
  }
}

/** RGBA bytes of a square. A picture of another shape is cropped to its middle. */
export function texelsOf(size: number, picture: ImageBitmap | undefined, variant: number) {
  const context = new OffscreenCanvas(size, size).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("the browser has no 2D canvas to make a texture with");
  if (picture) {
    const side = Math.min(picture.width, picture.height);
    const [left, top] = [(picture.width - side) / 2, (picture.height - side) / 2];
    context.imageSmoothingQuality = "high";
    context.drawImage(picture, left, top, side, side, 0, 0, size, size);
  } else {
    context.scale(size, size);
    paintLandscape(context, variant);
  }
  return context.getImageData(0, 0, size, size).data;
}
