import type { PickedFile } from "./pickedFiles";

// Small enough that progress moves and a failed request loses little.
const MAX_FILES = 50;
const MAX_BYTES = 16_000_000;

/**
 * Groups files into requests; one larger than a whole batch travels alone. It is lazy because the browser
 * blocks on the disk for each file's size.
 */
export function* inBatches(files: PickedFile[]): Generator<PickedFile[]> {
  let batch: PickedFile[] = [];
  let bytes = 0;
  for (const picked of files) {
    if (batch.length === MAX_FILES || (batch.length > 0 && bytes + picked.file.size > MAX_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(picked);
    bytes += picked.file.size;
  }
  if (batch.length > 0) yield batch;
}
