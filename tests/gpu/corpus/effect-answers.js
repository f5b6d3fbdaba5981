/** The corpus's SwiftUI effects, with arguments and the colour that each should then give. */
import { colorAt, noise } from "../support/effects.js";

export const source = noise();
const layer = (x, y) => colorAt(source, [x, y]);

function blur([x, y], { radius }) {
  const taps = [-1, 0, 1].flatMap((dx) => [-1, 0, 1].map((dy) => [dx * radius, dy * radius]));
  const weights = taps.map((tap) => 1 / (1 + Math.hypot(...tap)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return [0, 1, 2, 3].map((lane) =>
    taps.reduce(
      (sum, [dx, dy], at) => sum + (layer(x + dx, y + dy)[lane] * weights[at]) / total,
      0,
    ),
  );
}

function chromaKey([x, y], { keyColor, threshold }) {
  const color = layer(x, y);
  const distance = Math.hypot(...keyColor.map((key, lane) => key - color[lane]));
  return distance < threshold ? [0, 0, 0, 0] : color;
}

const pixellate = (at, { pixelSize }) => layer(...at.map((value) => value - (value % pixelSize)));

function ripple([x, y], { origin, time, amplitude, frequency, decay, speed }) {
  const [dx, dy] = [x - origin[0], y - origin[1]];
  const distance = Math.hypot(dx, dy);
  const age = Math.max(time - distance / speed, 0);
  const wave = Math.sin(frequency * age) * Math.exp(-decay * age);
  const color = layer(
    x + (amplitude * wave * dx) / distance,
    y + (amplitude * wave * dy) / distance,
  );
  return color.map((value, lane) => (lane < 3 ? value + 0.3 * wave * color[3] : value));
}

function shake([x, y], { intensity, frequency, time, axisX, axisY }) {
  const wave = (rate, phase) => Math.sin(time * frequency * rate + phase);
  const swing = (wave(2, 0) + 0.6 * wave(1.7, 1.2) + 0.3 * wave(2.3, 2.4)) / 1.9;
  const move = intensity * (swing + 0.05 * Math.sin(100 * (x + y) + 5 * time));
  return colorAt(source, [x + move * axisX, y + move * axisY], "transparent");
}

const rings = { origin: [4, 3], time: 0.6, amplitude: 2, frequency: 9, decay: 1.5, speed: 12 };

/** File, function, arguments and formula. */
export const swiftUiEffects = [
  ["Blur-device", "gaussianBlur", { radius: 1.5 }, blur],
  ["ChromaKey-device", "chromaKeyEffect", { keyColor: [0, 1, 0], threshold: 0.875 }, chromaKey],
  ["Pixellate-device", "pixellateEffect", { pixelSize: 3 }, pixellate],
  ["Ripple-device", "rippleEffect", rings, ripple],
  ["Ripple", "Ripple", rings, ripple],
  [
    "Shake-device",
    "shakeEffect",
    { intensity: 2, frequency: 3, time: 0.2, axisX: 1, axisY: -0.5 },
    shake,
  ],
].map(([file, ...rest]) => [`swiftui/${file}.metallib`, ...rest]);

/** Devices may filter with 8 bits, and the effects compute in halves. */
export const effectTolerance = { absolute: 8e-3 };

/** The four corners of the simplex whose axes have these ranks. */
const corners = (order) => [0, 1, 2, 3].map((count) => order.map((rank) => (rank < count ? 1 : 0)));

/** Simplex noise in three dimensions, after Gustavson's "Simplex noise demystified". */
export function simplexNoise(permutation, point) {
  const sum = (values) => values.reduce((total, value) => total + value);
  const cell = point.map((value) => Math.floor(value + sum(point) / 3));
  const inCell = point.map((value, axis) => value - cell[axis] + sum(cell) / 6);
  const order = inCell.map(
    (value, axis) =>
      inCell.filter((other, at) => other > value || (other === value && at < axis)).length,
  );
  const contributions = corners(order).map((corner, count) => {
    const [x, y, z] = inCell.map((value, axis) => value - corner[axis] + count / 6);
    const hash =
      15 & [2, 1, 0].reduce((it, axis) => permutation[(cell[axis] + corner[axis] + it) & 255], 0);
    const u = hash < 8 ? x : y;
    const v = hash < 4 ? y : [12, 14].includes(hash) ? x : z;
    return (
      Math.max(0.6 - x * x - y * y - z * z, 0) ** 4 * ((hash & 1 ? -u : u) + (hash & 2 ? -v : v))
    );
  });
  return 32 * sum(contributions);
}
