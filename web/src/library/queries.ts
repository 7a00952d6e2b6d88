import { queryOptions, useQueries, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, bodyOf } from "../api/client";
import { queryClient } from "../api/queryClient";
import type { LibraryDocument, LibraryStatus } from "../api/types";

const PAGE_SIZE = 100;
const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 10_000;

// Only the status is polled. The list and the open document are fetched again when it changes.
const statusQuery = queryOptions({
  queryKey: ["status"],
  queryFn: fetchStatus,
  staleTime: BUSY_POLL_MS,
  refetchInterval: ({ state }) => (state.error || isBusy(state.data) ? BUSY_POLL_MS : IDLE_POLL_MS),
});

async function fetchStatus(): Promise<LibraryStatus> {
  const status = await bodyOf(api.GET("/knowledge-flow/v1/status"));
  const previous = queryClient.getQueryState<LibraryStatus>(["status"]);
  if (previous?.error) {
    // The server is back, perhaps with another model: all that was fetched before is in doubt.
    void queryClient.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "status" });
  } else if (previous?.data && JSON.stringify(previous.data.documents) !== JSON.stringify(status.documents)) {
    void queryClient.invalidateQueries({ queryKey: ["documents"] });
  }
  return status;
}

function isBusy(status: LibraryStatus | undefined): boolean {
  if (!status) return false;
  const { embedder, documents } = status;
  if (embedder.state === "downloading" || embedder.state === "loading") return true;
  return documents.queued > 0 || (documents.searchable > 0 && embedder.state !== "unavailable");
}

export function useLibraryStatus(): UseQueryResult<LibraryStatus> {
  return useQuery(statusQuery);
}

export function ensureLibraryStatus(): Promise<LibraryStatus> {
  return queryClient.ensureQueryData(statusQuery);
}

export interface DocumentWindow {
  documentAt: (index: number) => LibraryDocument | undefined;
  error: Error | undefined;
}

/** Loads only the pages that hold the given rows of the list, which is newest first. */
export function useDocumentWindow(rows: number[]): DocumentWindow {
  const pageOf = (row: number) => Math.floor(row / PAGE_SIZE);
  const pages = [...new Set(rows.map(pageOf))];
  const results = useQueries({
    queries: pages.map((page) => ({
      queryKey: ["documents", "page", page],
      queryFn: () => {
        const body = { offset: page * PAGE_SIZE, limit: PAGE_SIZE };
        return bodyOf(api.POST("/knowledge-flow/v1/documents/metadata/browse", { body }));
      },
    })),
  });
  return {
    documentAt: (row) => results[pages.indexOf(pageOf(row))]?.data?.documents[row % PAGE_SIZE],
    error: results.find((result) => result.error)?.error ?? undefined,
  };
}

const pathOf = (uid: string) => ({ params: { path: { document_uid: uid } } });

export function useDocument(uid: string): UseQueryResult<LibraryDocument> {
  return useQuery({
    queryKey: ["documents", "one", uid],
    queryFn: () => bodyOf(api.GET("/knowledge-flow/v1/documents/metadata/{document_uid}", pathOf(uid))),
  });
}

/** Text may run to megabytes, so it is fetched once for each content of the file. */
export function useDocumentText({ identity, file }: LibraryDocument): UseQueryResult<string> {
  const uid = identity.document_uid;
  return useQuery({
    queryKey: ["text", uid, file.sha256],
    queryFn: async () =>
      (await bodyOf(api.GET("/knowledge-flow/v1/markdown/{document_uid}", pathOf(uid)))).content,
    staleTime: Infinity,
  });
}

export async function deleteDocument(uid: string): Promise<void> {
  await api.DELETE("/knowledge-flow/v1/documents/metadata/{document_uid}", pathOf(uid));
  await refreshLibrary();
}

export async function refreshLibrary(): Promise<void> {
  // In this order, a document that is fetched as unfinished still has a change of status ahead of it.
  await queryClient.invalidateQueries({ queryKey: ["status"] });
  await queryClient.invalidateQueries({ queryKey: ["documents"] });
}
