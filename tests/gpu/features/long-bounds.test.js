import { expect, test } from "@jest/globals";
import { apply, combinations, mismatches } from "./apply.js";

const [least, most] = [-(2 ** 31), 2 ** 31 - 1];
const words = [least, least + 1, -1, 0, 1, most - 1, most];
const around = (value) => [-1n, 0n, 1n].map((step) => BigInt(value) + step);
const bounds = [least, 0, most, 2 ** 32, -(2 ** 32)].flatMap(around);
const rows = combinations(words, [...bounds, 2n ** 63n - 1n, -(2n ** 63n)]);

const relations = {
  slt: (left, right) => left < right,
  sle: (left, right) => left <= right,
  sgt: (left, right) => left > right,
  sge: (left, right) => left >= right,
};

/** Gives one bit for each of two turns, of which the second takes the word's complement. */
const comparing = (relation) => `br label %before
  before: br label %loop
  loop: %word = phi i32 [ %a, %before ], [ %complement, %loop ]
  %bits = phi i32 [ 1, %before ], [ %result, %loop ]
  %wide = sext i32 %word to i64
  %holds = icmp ${relation} i64 %wide, %b
  %bit = zext i1 %holds to i32
  %shifted = shl i32 %bits, 1
  %result = or i32 %shifted, %bit
  %complement = xor i32 %word, -1
  %more = icmp ult i32 %result, 4
  br i1 %more, label %loop, label %after
  after:`;

test.each(Object.entries(relations))(
  "a loop's %s of an int and a long is right at the ends of both ranges",
  async (relation, holds) => {
    const code = comparing(relation);
    const bitOf = (word, bound) => Number(holds(BigInt(word), bound));
    const expected = rows.map(([word, bound]) => 4 + 2 * bitOf(word, bound) + bitOf(~word, bound));
    const actual = await apply(code, ["int", "long"], "int", rows);
    expect(mismatches(rows, actual, expected)).toEqual([]);
  },
);
