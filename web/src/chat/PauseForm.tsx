import { Button, Code, Group, Paper, Stack, Text, TextInput } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { Markdown } from "../markdown/Markdown";
import { chatRoute } from "../shell/address";
import { ErrorNotice } from "../ui/Notice";
import { refreshConversations, resume, type Reply } from "./conversation";
import type { Turn } from "./turns";

/** The question for which a turn has paused. */
export function PauseForm({ turn, disabled }: { turn: Turn; disabled: boolean }): ReactNode {
  const { sessionId = "" } = chatRoute.useParams();
  const [draft, setDraft] = useState("");
  const replying = useMutation({
    mutationFn: (reply: Reply) => resume(sessionId, turn, reply),
    // Another tab may have answered first.
    onError: () => void refreshConversations(),
  });
  if (!turn.pause) return null;

  const { title, question, choices, free_text, pending_calls } = turn.pause;
  return (
    <Paper
      component="fieldset"
      aria-label="The agent's question"
      disabled={disabled || replying.isPending}
      withBorder
      m={0}
      miw={0}
      p="md"
    >
      <Stack gap="xs">
        {title && <Text fw={600}>{title}</Text>}
        <Markdown source={question} renderText={({ text }) => text} />
        {pending_calls.map((call) => (
          <Code key={call.tool_call_id} block style={{ whiteSpace: "pre-wrap", overflowWrap: "anywhere" }}>
            {call.tool_name} {call.args_preview}
          </Code>
        ))}
        <Group gap="xs">
          {choices.map(({ id, label }) => (
            <Button key={id} variant="default" onClick={() => replying.mutate({ choice_id: id })}>
              {label}
            </Button>
          ))}
          {free_text && (
            <Group
              component="form"
              gap="xs"
              flex={1}
              onSubmit={(event) => {
                event.preventDefault();
                replying.mutate({ text: draft.trim() });
              }}
            >
              <TextInput
                aria-label="Your reply"
                flex={1}
                value={draft}
                onChange={(event) => setDraft(event.currentTarget.value)}
              />
              <Button type="submit" disabled={!draft.trim()}>
                Reply
              </Button>
            </Group>
          )}
        </Group>
        {replying.error && <ErrorNotice error={replying.error} />}
      </Stack>
    </Paper>
  );
}
