// The side panel: the document or the citation that the address names.

import { Button, Text, Title } from "@mantine/core";
import { useEffect, useRef, type KeyboardEvent, type ReactNode } from "react";
import { hasStatus } from "../api/errors";
import type { Source } from "../api/types";
import { sourceName, sourcePlace } from "../chat/citations";
import { useConversation } from "../chat/conversation";
import { useDocument } from "../library/queries";
import { chatRoute } from "../shell/address";
import { joinFacts } from "../ui/format";
import { Icon } from "../ui/Icon";
import { IconButton } from "../ui/IconButton";
import { Notice } from "../ui/Notice";
import { useReturnFocus } from "../ui/useReturnFocus";
import { DocumentBody, Pending, Remarks } from "./DocumentBody";
import { originalOf, type Original } from "./original";
import classes from "./Viewer.module.css";

export function Viewer({ className, onClose }: { className?: string; onClose: () => void }): ReactNode {
  const { document: previewedUid, turn = 0, source: number = 0 } = chatRoute.useSearch();
  const conversation = useConversation(chatRoute.useParams().sessionId);
  const source = previewedUid ? undefined : conversation.data?.[turn - 1]?.sources[number - 1];
  const uid = previewedUid ?? source?.uid;
  const panel = useRef<HTMLElement>(null);

  // The keyboard follows the reader into the panel, and back to the link that opened it.
  const subject = previewedUid ?? `${turn}/${number}`;
  useReturnFocus(subject);
  useEffect(() => panel.current?.focus(), [subject]);

  function closeOnEscape(event: KeyboardEvent): void {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    onClose();
  }

  return (
    <aside
      ref={panel}
      aria-label="Document viewer"
      className={`${classes.viewer} ${className}`}
      tabIndex={-1}
      data-autofocus
      onKeyDown={closeOnEscape}
    >
      {uid ? (
        <OpenDocument uid={uid} source={source} onClose={onClose} />
      ) : (
        <>
          <Heading title={`Source ${number}`} onClose={onClose} />
          {conversation.isLoading || conversation.error ? (
            <Pending query={conversation} />
          ) : (
            <Remarks>
              <Notice>This chat has no such source. Pick a citation in one of its answers.</Notice>
            </Remarks>
          )}
        </>
      )}
    </aside>
  );
}

function OpenDocument({
  uid,
  source,
  onClose,
}: {
  uid: string;
  source?: Source;
  onClose: () => void;
}): ReactNode {
  const query = useDocument(uid);
  const document = hasStatus(query.error, 404) ? undefined : query.data;
  return (
    <>
      <Heading
        title={source ? sourceName(source) : (document?.identity.document_name ?? "Document")}
        subtitle={
          source ? joinFacts(sourcePlace(source), source.section) : document?.tags.tag_names.join(", ")
        }
        original={document && originalOf(document, source?.page)}
        onClose={onClose}
      />
      <DocumentBody query={query} cited={source?.highlight ?? null} />
    </>
  );
}

interface HeadingProps {
  title: string;
  subtitle?: string;
  original?: Original;
  onClose: () => void;
}

function Heading({ title, subtitle, original, onClose }: HeadingProps): ReactNode {
  return (
    <div className={classes.heading}>
      <div className={classes.titles}>
        <Title order={2} size="h5" lineClamp={2}>
          {title}
        </Title>
        <Text size="xs" c="dimmed" lineClamp={2}>
          {subtitle}
        </Text>
      </div>
      {original && (
        <Button
          component="a"
          href={original.href}
          target="_blank"
          rel="noopener noreferrer"
          variant="default"
          size="xs"
          rightSection={<Icon name="external" size={14} />}
        >
          {original.label}
        </Button>
      )}
      <IconButton icon="close" label="Close the viewer" onClick={onClose} />
    </div>
  );
}
