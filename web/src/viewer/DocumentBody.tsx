import { Loader, Stack } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { useMemo, type ReactNode } from "react";
import { hasStatus } from "../api/errors";
import type { LibraryDocument, Source } from "../api/types";
import { useDocumentText } from "../library/queries";
import { ErrorNotice, Notice } from "../ui/Notice";
import { ServerMessage } from "../ui/ServerMessage";
import { DocumentText } from "./DocumentText";
import { locate } from "./spans";
import classes from "./Viewer.module.css";

type Cited = Source["highlight"];

/** The document's text, or the reason why it cannot be shown with the words that were cited from it. */
export function DocumentBody({
  query,
  cited,
}: {
  query: UseQueryResult<LibraryDocument>;
  cited: Cited;
}): ReactNode {
  if (hasStatus(query.error, 404)) {
    return (
      <Remarks cited={cited}>
        <Notice tone="caution">This document has been deleted.</Notice>
      </Remarks>
    );
  }
  if (!query.data) return <Pending query={query} />;

  const { state, error } = query.data.processing;
  if (state === "failed") {
    return (
      <Remarks cited={cited}>
        <Notice tone="error">
          Fred could not read this file. {error && <ServerMessage text={error} />} Add a corrected copy under
          the same name to replace it.
        </Notice>
      </Remarks>
    );
  }
  if (state === "queued") {
    return (
      <Remarks cited={cited}>
        <Notice>Fred is reading this file. Its text will appear here.</Notice>
      </Remarks>
    );
  }
  return <ReadableBody document={query.data} cited={cited} />;
}

function ReadableBody({ document, cited }: { document: LibraryDocument; cited: Cited }): ReactNode {
  const query = useDocumentText(document);
  const text = query.data;
  const highlight = useMemo(() => (text && cited ? locate(text, cited) : null), [text, cited]);
  if (text === undefined) return <Pending query={query} />;

  const changed = cited && !highlight;
  // Someone who checks a citation needs the room for the passage.
  const warnings = cited ? [] : document.processing.warnings;
  return (
    <>
      <Remarks cited={changed ? cited : null}>
        {warnings.map((warning, index) => (
          <Notice key={index} tone="caution">
            <ServerMessage text={warning} />
          </Notice>
        ))}
        {changed && <Notice tone="caution">This document has changed since the answer cited it.</Notice>}
      </Remarks>
      <DocumentText
        key={`${document.file.sha256}/${highlight?.start}/${highlight?.end}`}
        text={text}
        isMarkdown={document.file.mime_type !== "text/plain"}
        highlight={highlight}
      />
    </>
  );
}

export function Pending({ query }: { query: UseQueryResult }): ReactNode {
  if (!query.error) return <Loader m="auto" size="sm" aria-label="Loading the document" />;
  return (
    <Remarks>
      <ErrorNotice error={query.error} retry={query.refetch} />
    </Remarks>
  );
}

export function Remarks({ cited, children }: { cited?: Cited; children: ReactNode }): ReactNode {
  return (
    <Stack className={classes.remarks} gap="xs">
      {children}
      {cited && (
        <figure className={classes.quote}>
          <figcaption>The passage as it was cited</figcaption>
          <blockquote>{cited.text}</blockquote>
        </figure>
      )}
    </Stack>
  );
}
