import { ActionIcon, Group, SegmentedControl, Text, Textarea } from "@mantine/core";
import { useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from "react";
import { chatRoute } from "../shell/address";
import { formatCount } from "../ui/format";
import { Icon } from "../ui/Icon";
import { DOCUMENT_AGENT_ID, useAgentChoice } from "./agents";
import classes from "./Chat.module.css";

interface Props {
  busy: boolean;
  /** The draft is kept until `onAccepted` is called, so a refused question is not lost. */
  onAsk: (question: string, onAccepted: () => void) => void;
}

export function Composer({ busy, onAsk }: Props): ReactNode {
  const { sessionId } = chatRoute.useParams();
  const navigate = chatRoute.useNavigate();
  const { agents, agent, agentId } = useAgentChoice();
  const [draft, setDraft] = useState("");
  const input = useRef<HTMLTextAreaElement>(null);

  useEffect(() => {
    if (!sessionId) input.current?.focus();
  }, [sessionId]);

  const question = draft.trim();
  const excess = [...question].length - (agent?.max_chat_input_chars ?? Infinity);
  const canSend = question !== "" && excess <= 0 && !busy;

  function send(event: { preventDefault: () => void }): void {
    event.preventDefault();
    if (!canSend) return;
    onAsk(question, () =>
      setDraft((current) => (current.startsWith(draft) ? current.slice(draft.length) : current)),
    );
    input.current?.focus();
  }

  function sendOnEnter(event: KeyboardEvent): void {
    if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) send(event);
  }

  return (
    <form className={classes.composer} onSubmit={send}>
      <Textarea
        ref={input}
        aria-label="Your question"
        placeholder={agentId === DOCUMENT_AGENT_ID ? "Ask about your documents" : "Ask anything"}
        variant="unstyled"
        size="md"
        px={6}
        dir="auto"
        autosize
        maxRows={8}
        value={draft}
        onChange={(event) => setDraft(event.currentTarget.value)}
        onKeyDown={sendOnEnter}
      />
      {excess > 0 && (
        <Text role="alert" size="xs" px={6} pb={6} c="var(--mantine-color-error)">
          This question is too long. Shorten it by {formatCount(excess)} characters, or add the text as a
          document.
        </Text>
      )}
      <Group gap="xs" wrap="nowrap">
        {agents.length > 0 && (
          <SegmentedControl
            aria-label="Agent"
            size="xs"
            value={agentId}
            data={agents.map(({ template_agent_id, title }) => ({ value: template_agent_id, label: title }))}
            onChange={(id) =>
              void navigate({ search: (search) => ({ ...search, agent: id }), replace: true })
            }
          />
        )}
        <ActionIcon type="submit" aria-label="Send" size={32} radius="xl" ms="auto" disabled={!canSend}>
          <Icon name="send" />
        </ActionIcon>
      </Group>
    </form>
  );
}
