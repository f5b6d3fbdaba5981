/** The gallery's first shader, as its comment gives it. */
export function silk({
  size,
  time = 0,
  zoom = 4,
  folds = 6,
  shade = [0.1, 0.06, 0.32],
  sheen = [0.96, 0.42, 0.4],
}) {
  return (x, y) => {
    let p = [x, y].map((lane) => ((lane + 0.5) / size - 0.5) * zoom);
    for (let i = 1; i <= folds; i++)
      p = p.map((lane, at) => lane + (0.625 / i) * Math.sin(p[1 - at] * i + time + i));
    const t = 0.5 + 0.5 * Math.sin(2 * (p[0] + p[1]));
    return shade.map((lane, at) => 255 * (lane + (sheen[at] - lane) * t * t + 0.375 * t ** 24));
  };
}
