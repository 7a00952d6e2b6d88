import { Group, Loader, Stack, Text } from "@mantine/core";
import { memo, type ReactNode } from "react";
import { Notice } from "../ui/Notice";
import { ServerMessage } from "../ui/ServerMessage";
import { DOCUMENT_AGENT_ID } from "./agents";
import { Answer } from "./Answer";
import classes from "./Chat.module.css";
import { PauseForm } from "./PauseForm";
import { isUnfinished, type Turn } from "./turns";

const EARLY_ENDINGS: Record<string, string> = {
  length: "The answer stops here because the model reached its length limit. Ask a narrower question.",
  content_filter: "The model's content filter cut this answer short.",
};

interface Props {
  turn: Turn;
  number: number;
  /** Given only while the question may be asked again, or its pause answered. */
  onAskAgain?: (question: string) => void;
}

export const TurnView = memo(function TurnView({ turn, number, onAskAgain }: Props): ReactNode {
  const askAgain = onAskAgain && { label: "Ask again", run: () => onAskAgain(turn.question) };
  const earlyEnding = EARLY_ENDINGS[turn.finishReason ?? ""];
  const toolActivity = turn.agentId === DOCUMENT_AGENT_ID ? "Searching your documents" : "Using a tool";
  return (
    <Stack component="article" aria-label={`Question ${number}`} aria-busy={isUnfinished(turn)} gap="sm">
      <p className={classes.question} dir="auto">
        {turn.question}
      </p>
      {turn.notices.map((notice, index) => (
        <Notice key={index}>
          <ServerMessage text={notice} />
        </Notice>
      ))}
      {turn.answer && <Answer turnNumber={number} text={turn.answer} sources={turn.sources} />}
      {isUnfinished(turn) && (
        <Group gap="xs" c="dimmed" fz="sm">
          <Loader type="dots" size={20} />
          {turn.usingTool ? toolActivity : "Answering"}
        </Group>
      )}
      {turn.state === "paused" && (
        <PauseForm key={turn.pause?.interrupt_id} turn={turn} disabled={!onAskAgain} />
      )}
      {turn.state === "unanswered" && (
        <Notice tone="caution" action={askAgain}>
          Left unanswered: {turn.pause?.question}
        </Notice>
      )}
      {turn.state === "interrupted" && (
        <Notice tone="caution" action={askAgain}>
          Interrupted: Fred stopped before it finished this answer.
        </Notice>
      )}
      {turn.state === "failed" && (
        <Notice tone="error" action={askAgain}>
          This answer failed. {turn.error && <ServerMessage text={turn.error} />}
        </Notice>
      )}
      {earlyEnding && <Notice tone="caution">{earlyEnding}</Notice>}
      {turn.model && (
        <Text size="xs" c="dimmed">
          Answered by {turn.model}
        </Text>
      )}
    </Stack>
  );
});
