import { api, bodyOf } from "../api/client";
import { ApiError, asSentence, unreachable } from "../api/errors";
import { readJsonLines } from "../api/streams";
import type { UploadEvent } from "../api/types";
import { formatSize } from "../ui/format";
import { inBatches } from "./batches";
import type { PickedFile, Refusal } from "./pickedFiles";
import { ensureLibraryStatus, refreshLibrary } from "./queries";

/** A refused file would be refused again; an unsent one is worth another try. */
export type Outcome =
  | { kind: "stored" | "unchanged" }
  | ({ kind: "refused" } & Refusal)
  | ({ kind: "unsent"; file: File } & Refusal);

/** Sends the files and yields their outcomes batch by batch. Each file gets exactly one, whatever fails. */
export async function* upload(files: PickedFile[]): AsyncGenerator<Outcome[]> {
  for (const batch of inBatches(files)) {
    const outcomes = await sendBatch(batch).catch((error: unknown) => {
      const reason = (error instanceof ApiError ? error : unreachable()).message;
      return batch.map((picked): Outcome => ({ kind: "unsent", reason, ...picked }));
    });
    await refreshLibrary();
    yield outcomes;
  }
}

async function sendBatch(batch: PickedFile[]): Promise<Outcome[]> {
  const limit = (await ensureLibraryStatus()).max_file_bytes;
  const outcomes: Outcome[] = [];
  const form = new FormData();
  for (const { file, path } of batch) {
    if (file.size <= limit) form.append("files", file, path);
    else
      outcomes.push({
        kind: "refused",
        path,
        reason: `Larger than ${formatSize(limit)}. Split it into parts.`,
      });
  }
  if (!form.has("files")) return outcomes;

  const stream = await bodyOf(
    api.POST("/knowledge-flow/v1/upload-process-documents", {
      // OpenAPI types a file as a string, so the form goes around the typed body.
      body: { files: [] },
      bodySerializer: () => form,
      parseAs: "stream",
    }),
  );
  for await (const event of readJsonLines<UploadEvent>(stream)) {
    outcomes.push(outcomeOf(event));
    // The first lines are one for each file. The rest reports on indexing, which the list follows by itself.
    if (outcomes.length === batch.length) return outcomes;
  }
  throw unreachable();
}

function outcomeOf({ status, filename, error }: UploadEvent): Outcome {
  if (status === "failed")
    return { kind: "refused", path: filename ?? "", reason: asSentence(error ?? "refused") };
  return { kind: status === "ignored" ? "unchanged" : "stored" };
}
