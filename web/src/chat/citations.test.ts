import { expect, test } from "vitest";
import { citedNumbers, splitCitations } from "./citations";

test.each([
  ["Yes [1].", ["Yes ", 1, "."]],
  ["[1][2]", [1, 2]],
  ["[1, 2]", [1, 2]],
  ["[2,9]", [2, "[9]"]],
  ["[0] [1999, 2004]", ["[0]", " ", "[1999, 2004]"]],
  ["half [1", ["half [1"]],
])("%s", (text, pieces) => {
  expect(splitCitations(text, 3)).toEqual(pieces);
});

test("each cited source is listed once, in order", () => {
  expect(citedNumbers("a [10] b [2][10] c [11] `d[3]`", 10)).toEqual([2, 10]);
});
