import type { PickedFile } from "./pickedFiles";

// Small enough that progress moves and a failed request loses little.
const MAX_FILES = 50;
const MAX_BYTES = 16_000_000;

/** Groups files into requests. A file larger than a whole batch travels alone. */
export function inBatches(files: PickedFile[]): PickedFile[][] {
  const batches: PickedFile[][] = [];
  let bytes = 0;
  for (const picked of files) {
    const last = batches.at(-1);
    bytes += picked.file.size;
    if (last && last.length < MAX_FILES && bytes <= MAX_BYTES) {
      last.push(picked);
    } else {
      batches.push([picked]);
      bytes = picked.file.size;
    }
  }
  return batches;
}
