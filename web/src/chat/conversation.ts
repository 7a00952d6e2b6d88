// A conversation lives in the query cache, so an answer streams on while the user looks at another chat.

import { skipToken, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { api, bodyOf } from "../api/client";
import { hasStatus } from "../api/errors";
import { queryClient } from "../api/queryClient";
import { readServerSentEvents } from "../api/streams";
import type { ExecuteRequest, TurnEvent } from "../api/types";
import { applyEvent, newTurn, turnsFromMessages, type Turn } from "./turns";

export type Reply = { choice_id: string } | { text: string };

const POLL_MS = 1000;

const keyOf = (sessionId: string | undefined) => ["conversation", sessionId];
const lastState = (turns: Turn[] | undefined) => turns?.at(-1)?.state;

export function useConversation(sessionId: string | undefined): UseQueryResult<Turn[]> {
  return useQuery({
    queryKey: keyOf(sessionId),
    queryFn: sessionId ? () => fetchTurns(sessionId) : skipToken,
    // Deltas are not stored, so a fetch during a stream would wipe the text so far.
    enabled: ({ state }) => lastState(state.data) !== "streaming",
    refetchInterval: ({ state }) => lastState(state.data) === "running" && POLL_MS,
  });
}

/** Resolves once the server has accepted the question. The answer then streams into the conversation. */
export function ask(sessionId: string, agentId: string, question: string): Promise<void> {
  const turn = { ...newTurn(question, "streaming"), agentId };
  return execute(sessionId, { agent_id: agentId, input: question }, (turns) => [...turns, turn]);
}

/** Answers the pause of the last turn, which then streams on. */
export function resume(sessionId: string, turn: Turn, reply: Reply): Promise<void> {
  const request = { agent_id: turn.agentId, interrupt_id: turn.pause?.interrupt_id, resume_payload: reply };
  return execute(sessionId, request, (turns) => turns.with(-1, { ...turn, state: "streaming" }));
}

export async function deleteConversation(sessionId: string): Promise<void> {
  await api.DELETE("/agents/sessions/{session_id}", { params: { path: { session_id: sessionId } } });
  queryClient.setQueryData<Turn[]>(keyOf(sessionId), []);
}

/** Answers hold copies of passages, which the server blanks when their document is deleted. */
export function refreshConversations(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["conversation"] });
}

/** A version 4 UUID. `crypto.randomUUID` is missing on plain HTTP, except on localhost. */
export function newSessionId(): string {
  const hex = (mask: number, base = 0) =>
    (base | ((crypto.getRandomValues(new Uint8Array(1))[0] ?? 0) & mask)).toString(16);
  return "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (slot) =>
    slot === "x" ? hex(15) : hex(3, 8),
  );
}

async function fetchTurns(sessionId: string): Promise<Turn[]> {
  const params = { path: { session_id: sessionId } };
  try {
    return turnsFromMessages(await bodyOf(api.GET("/agents/sessions/{session_id}/messages", { params })));
  } catch (error) {
    if (hasStatus(error, 404)) return [];
    throw error;
  }
}

async function execute(
  sessionId: string,
  request: ExecuteRequest,
  onAccepted: (turns: Turn[]) => Turn[],
): Promise<void> {
  const body = { ...request, session_id: sessionId };
  const stream = await bodyOf(api.POST("/agents/execute/stream", { body, parseAs: "stream" }));
  const queryKey = keyOf(sessionId);
  await queryClient.cancelQueries({ queryKey });
  queryClient.setQueryData<Turn[]>(queryKey, (turns = []) => onAccepted(turns));
  void follow(sessionId, stream);
}

async function follow(sessionId: string, stream: ReadableStream<Uint8Array>): Promise<void> {
  const update = (change: (turn: Turn) => Turn) =>
    queryClient.setQueryData<Turn[]>(keyOf(sessionId), (turns) =>
      turns?.map((turn) => (turn.state === "streaming" ? change(turn) : turn)),
    );
  try {
    for await (const event of readServerSentEvents<TurnEvent>(stream))
      update((turn) => applyEvent(turn, event));
  } catch {
    // A broken connection is handled like one that closed early, below.
  }
  // The turn belongs to the server. If the stream did not say how it ended, polling will.
  update((turn) => ({ ...turn, state: "running" }));
}
