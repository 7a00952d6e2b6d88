import { Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";
import type { LibraryStatus } from "../api/types";
import { countOf, formatCount, formatSize, joinFacts } from "../ui/format";
import { IconButton } from "../ui/IconButton";
import { AddButtons } from "./AddButtons";
import { DocumentList } from "./DocumentList";
import { EmbedderNotice } from "./EmbedderNotice";
import classes from "./Library.module.css";
import { useLibraryStatus } from "./queries";
import { UploadReport } from "./UploadReport";

interface Props {
  className?: string;
  /** Given when the pane covers the chat. */
  onClose?: () => void;
}

export function Library({ className, onClose }: Props): ReactNode {
  const { data: status } = useLibraryStatus();
  return (
    <aside aria-label="Documents" className={`${classes.library} ${className}`}>
      <Stack p="md" pb="xs" gap="sm">
        <Group justify="space-between" align="start" wrap="nowrap">
          <div>
            <Title order={2} size="h5">
              Documents
            </Title>
            <Text size="xs" c="dimmed">
              {status ? describeCounts(status) : "Loading"}
            </Text>
          </div>
          {onClose && <IconButton icon="close" label="Close the documents" onClick={onClose} />}
        </Group>
        <AddButtons />
        {status && <EmbedderNotice embedder={status.embedder} />}
        <UploadReport />
        {status?.documents.total === 0 && (
          <Text size="sm" c="dimmed">
            Fred reads {new Intl.ListFormat("en").format(status.formats)} files of up to{" "}
            {formatSize(status.max_file_bytes)} each.
          </Text>
        )}
      </Stack>
      {status && status.documents.total > 0 && (
        <DocumentList count={status.documents.total} onOpen={onClose} />
      )}
    </aside>
  );
}

function describeCounts({ documents, embedder }: LibraryStatus): string {
  if (documents.total === 0) return "None yet";
  const inProgress = documents.queued + (embedder.state === "unavailable" ? 0 : documents.searchable);
  return joinFacts(
    countOf(documents.total, "document"),
    inProgress > 0 && `${formatCount(inProgress)} in progress`,
    documents.failed > 0 && `${formatCount(documents.failed)} failed`,
  );
}
