// A turn is one question and its answer. Live events and stored messages both fold into this shape, so one
// component shows both.

import type { ChatMessage, Source, TurnEvent } from "../api/types";

export interface Turn {
  question: string;
  answer: string;
  sources: Source[];
  notices: string[];
  /** "streaming" while this page receives the events; "running" when the server works on without it. */
  state: "streaming" | "running" | "answered" | "failed" | "interrupted";
  searching: boolean;
  error?: string;
  model?: string | null;
  finishReason?: string | null;
}

export function newTurn(question: string, state: Turn["state"]): Turn {
  return { question, answer: "", sources: [], notices: [], state, searching: false };
}

export function isUnfinished(turn: Turn | undefined): boolean {
  return turn?.state === "streaming" || turn?.state === "running";
}

export function applyEvent(turn: Turn, event: TurnEvent): Turn {
  switch (event.kind) {
    case "status":
      return event.detail ? { ...turn, notices: [...turn.notices, event.detail] } : turn;
    case "tool_call":
      return { ...turn, searching: true };
    case "tool_result":
      return { ...turn, searching: false, sources: [...turn.sources, ...event.sources] };
    case "assistant_delta":
      return { ...turn, answer: turn.answer + event.delta };
    case "final":
      return {
        ...turn,
        state: "answered",
        answer: event.content,
        sources: event.sources,
        model: event.model_name,
        finishReason: event.finish_reason,
      };
    case "execution_error":
      return { ...turn, state: "failed", error: event.message };
    default:
      return turn;
  }
}

export function turnsFromMessages(messages: ChatMessage[]): Turn[] {
  const turns = new Map<string, Turn>();
  for (const message of messages) {
    const turn = turns.get(message.exchange_id) ?? newTurn("", "running");
    turns.set(message.exchange_id, applyMessage(turn, message));
  }
  return [...turns.values()];
}

function applyMessage(turn: Turn, { role, channel, parts, metadata }: ChatMessage): Turn {
  const text = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
  if (role === "user") return { ...turn, question: text };
  switch (channel) {
    case "system_note":
      return { ...turn, notices: [...turn.notices, text] };
    case "error":
      return {
        ...turn,
        state: metadata.extras?.reason === "interrupted" ? "interrupted" : "failed",
        error: text,
      };
    case "final":
      return {
        ...turn,
        state: "answered",
        answer: text,
        sources: metadata.sources,
        model: metadata.model,
        finishReason: metadata.finish_reason,
      };
    default:
      return turn;
  }
}
