import { expect, test } from "vitest";
import { inBatches } from "./batches";

const batchLengths = (sizes) =>
  [...inBatches(sizes.map((size) => ({ file: { size } })))].map((batch) => batch.length);

test("many small files are grouped by count", () => {
  expect(batchLengths(Array(120).fill(10))).toEqual([50, 50, 20]);
});

test("a large file travels alone", () => {
  expect(batchLengths([1, 1, 90e6, 1, 9e6, 9e6])).toEqual([2, 1, 2, 1]);
});
