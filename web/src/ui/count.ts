/** With thousands set apart. The first use of a locale blocks the page for a frame or two. */
export const formatCount = (count: number): string =>
  count < 1000 ? String(count) : count.toLocaleString("en");
