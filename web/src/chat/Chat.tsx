import { Code, Loader, Stack } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, type ReactNode } from "react";
import { hasStatus } from "../api/errors";
import { refreshLibrary, useLibraryStatus } from "../library/queries";
import { chatRoute } from "../shell/address";
import { ErrorNotice, Notice } from "../ui/Notice";
import { DOCUMENT_AGENT_ID, useAgentChoice, useLacksChatModel } from "./agents";
import classes from "./Chat.module.css";
import { Composer } from "./Composer";
import { ask, newSessionId, refreshConversations, useConversation } from "./conversation";
import { isUnfinished } from "./turns";
import { TurnView } from "./TurnView";
import { useFollowEnd } from "./useFollowEnd";
import { Welcome } from "./Welcome";

export function Chat(): ReactNode {
  const { sessionId } = chatRoute.useParams();
  const navigate = chatRoute.useNavigate();
  const { agentId } = useAgentChoice();
  const lacksChatModel = useLacksChatModel();
  const { error: statusError } = useLibraryStatus();
  const { data: turns = [], isLoading, error: loadError, refetch } = useConversation(sessionId);
  const scroller = useFollowEnd(`${sessionId}/${turns.length}`);

  const asking = useMutation({
    async mutationFn(question: string) {
      const id = sessionId ?? newSessionId();
      await ask(id, agentId, question);
      if (!sessionId) await navigate({ params: { sessionId: id }, search: true, replace: true });
    },
    // Learn why: the server may be down, or busy with a turn that another tab started.
    onError: () => void Promise.all([refreshLibrary(), refreshConversations()]),
  });

  const forgetRefusal = useEffectEvent(() => asking.isError && asking.reset());
  const serverIsDown = statusError !== null;
  useEffect(() => void forgetRefusal(), [sessionId, serverIsDown]);

  const busy = asking.isPending || isLoading || isUnfinished(turns.at(-1));
  const isEmpty = turns.length === 0 && !isLoading && !loadError;
  const error = asking.error ?? loadError ?? statusError;

  return (
    <main className={classes.chat}>
      <div className={classes.scroller} ref={scroller}>
        <div className={classes.turns} role="log" aria-label="Conversation">
          {isLoading && <Loader m="auto" size="sm" aria-label="Loading the chat" />}
          {isEmpty && <Welcome />}
          {turns.map((turn, index) => (
            <TurnView
              key={`${sessionId}/${index}`}
              turn={turn}
              number={index + 1}
              onAskAgain={index === turns.length - 1 && !busy ? asking.mutate : undefined}
            />
          ))}
        </div>
      </div>
      <Stack className={classes.footer} gap="xs">
        {isEmpty && lacksChatModel && (
          <Notice>
            No chat model is connected, so{" "}
            {agentId === DOCUMENT_AGENT_ID
              ? "Fred answers by quoting your documents"
              : "this agent cannot answer"}
            . To connect one, start Fred with <Code>fred serve --model-url URL --model NAME</Code>
          </Notice>
        )}
        {error && (
          <ErrorNotice
            error={error}
            retry={error === loadError && !hasStatus(error, null) ? refetch : undefined}
          />
        )}
        <Composer busy={busy} onAsk={(question, onSuccess) => asking.mutate(question, { onSuccess })} />
      </Stack>
    </main>
  );
}
