import { Skeleton } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { useRef, useState, type ReactNode } from "react";
import { hasStatus } from "../api/errors";
import type { LibraryDocument } from "../api/types";
import { refreshConversations } from "../chat/conversation";
import { ConfirmDeletion } from "../ui/ConfirmDeletion";
import { ErrorNotice } from "../ui/Notice";
import { DocumentRow } from "./DocumentRow";
import classes from "./Library.module.css";
import { deleteDocument, refreshLibrary, useDocumentWindow } from "./queries";

const ROW_HEIGHT = 52;

/** Fetches and draws only the rows in view. */
export function DocumentList({ count, onOpen }: { count: number; onOpen?: () => void }): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [toDelete, setToDelete] = useState<LibraryDocument | null>(null);
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
  });
  const rows = virtualizer.getVirtualItems();
  const { documentAt, error } = useDocumentWindow(rows.map((row) => row.index));

  function renderRow(index: number): ReactNode {
    const document = documentAt(index);
    if (!document) return <Skeleton h={ROW_HEIGHT - 16} m={8} w="auto" animate={false} opacity={0.4} />;
    return <DocumentRow document={document} onOpen={onOpen} onDelete={() => setToDelete(document)} />;
  }

  return (
    <div ref={scroller} className={classes.scroller}>
      {/* The chat already says when the server cannot be reached. */}
      {error && !hasStatus(error, null) && <ErrorNotice error={error} retry={refreshLibrary} />}
      <ul className={classes.list} aria-label="Your documents" style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start }) => (
          <li
            key={index}
            ref={virtualizer.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={count}
            style={{ top: start }}
          >
            {renderRow(index)}
          </li>
        ))}
      </ul>
      {toDelete && (
        <ConfirmDeletion
          title="Delete this document?"
          remove={() => deleteDocument(toDelete.identity.document_uid).then(refreshConversations)}
          onClose={() => setToDelete(null)}
        >
          <b>{toDelete.path}</b> will be erased, and citations of it will no longer open.
        </ConfirmDeletion>
      )}
    </div>
  );
}
