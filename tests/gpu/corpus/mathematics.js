/** Textbook definitions, in doubles. A matrix is an array of rows. */
import { times } from "../support/random.js";
import { roundTo } from "../support/types.js";

export const sum = (count, term) => times(count, term).reduce((total, value) => total + value, 0);
export const dot = (a, b) => sum(a.length, (index) => a[index] * b[index]);
export const transpose = (matrix) => matrix[0].map((_, column) => matrix.map((row) => row[column]));
export const multiplyByTransposed = (a, b) => a.map((row) => b.map((other) => dot(row, other)));

/** Random values that `type` holds exactly. */
export const randomMatrix = (random, type, rows, columns, limit = 1) =>
  times(rows, () => roundTo(type, [...random.floats(columns, limit)]));

export function softmax(row) {
  const largest = Math.max(...row);
  const powers = row.map((value) => Math.exp(value - largest));
  const total = sum(powers.length, (index) => powers[index]);
  return powers.map((power) => power / total);
}

export function rmsNorm(row, epsilon) {
  const scale = Math.sqrt(dot(row, row) / row.length + epsilon);
  return row.map((value) => value / scale);
}

export function layerNorm(row, epsilon) {
  const mean = sum(row.length, (index) => row[index]) / row.length;
  return rmsNorm(
    row.map((value) => value - mean),
    epsilon,
  );
}

/** One head. `bias(query, key)` is added to each scaled score. */
export function attention(queries, keys, values, scale, bias = () => 0) {
  const weights = multiplyByTransposed(queries, keys).map((scores, query) =>
    softmax(scores.map((score, key) => score * scale + bias(query, key))),
  );
  return multiplyByTransposed(weights, transpose(values));
}

/** Each query sees the keys up to its own, with the last query at the last key. */
export const causal = (queryCount, keyCount) => (query, key) =>
  key <= keyCount - queryCount + query ? 0 : -Infinity;
