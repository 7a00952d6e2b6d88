// A turn is one question and its answer. Live events and stored messages both fold into this shape, so one
// component shows both.

import type { ChatMessage, Pause, Source, TurnEvent } from "../api/types";

export interface Turn {
  question: string;
  answer: string;
  sources: Source[];
  notices: string[];
  /** "streaming" while this page receives the events; "running" when the server works on without it. */
  state: "streaming" | "running" | "paused" | "unanswered" | "answered" | "failed" | "interrupted";
  usingTool: boolean;
  agentId?: string | null;
  /** What the agent last asked. */
  pause?: Pause;
  error?: string;
  model?: string | null;
  finishReason?: string | null;
}

export function newTurn(question: string, state: Turn["state"]): Turn {
  return { question, answer: "", sources: [], notices: [], state, usingTool: false };
}

export function isUnfinished(turn: Turn | undefined): boolean {
  return turn?.state === "streaming" || turn?.state === "running";
}

export function applyEvent(turn: Turn, event: TurnEvent): Turn {
  switch (event.kind) {
    case "status":
      return event.status === "notice" && event.detail
        ? { ...turn, notices: [...turn.notices, event.detail] }
        : turn;
    case "tool_call":
      // Words before a call or a pause are the agent's plan, and no part of its answer.
      return { ...turn, answer: "", usingTool: true };
    case "tool_result":
      return { ...turn, usingTool: false, sources: [...turn.sources, ...event.sources] };
    case "assistant_delta":
      return { ...turn, answer: turn.answer + event.delta };
    case "awaiting_human":
      return { ...turn, answer: "", state: "paused", pause: event.request };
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
  if (role === "user" && channel === "final") return { ...turn, question: text, agentId: metadata.agent_id };
  switch (channel) {
    case "hitl_request":
      return { ...turn, state: "paused", pause: parts.find((part) => part.type === "hitl_request") };
    case "hitl_response":
      return { ...turn, state: "running" };
    case "system_note":
      return { ...turn, notices: [...turn.notices, text] };
    case "error": {
      // A graph goes on after the error of one node.
      if (metadata.extras?.node_id) return turn;
      const reason = metadata.extras?.reason;
      return {
        ...turn,
        state: reason === "interrupted" || reason === "unanswered" ? reason : "failed",
        error: text,
      };
    }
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
