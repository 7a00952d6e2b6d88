import { Progress, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { LibraryStatus } from "../api/types";
import { formatSize } from "../ui/format";
import { Notice } from "../ui/Notice";
import { ServerMessage } from "../ui/ServerMessage";

export function EmbedderNotice({ embedder }: Pick<LibraryStatus, "embedder">): ReactNode {
  const received = embedder.received_bytes ?? 0;
  const total = embedder.total_bytes;

  if (embedder.state === "downloading") {
    return (
      <Notice>
        Downloading the search model. Keyword search works meanwhile.
        <Progress
          aria-label="Search model download"
          mt={6}
          size="sm"
          value={total ? (100 * received) / total : 0}
        />
        <Text size="xs" c="dimmed" mt={4}>
          {formatSize(received)}
          {total ? ` of ${formatSize(total)}` : ""}
        </Text>
      </Notice>
    );
  }
  if (embedder.state === "unavailable") {
    return (
      <Notice tone="caution">
        <b>Keyword search only.</b>
        {embedder.reason && (
          <Text size="xs" mt={4}>
            <ServerMessage text={embedder.reason} />
          </Text>
        )}
      </Notice>
    );
  }
  return null;
}
