import { expect, test } from "vitest";
import { applyEvent, newTurn, turnsFromMessages } from "./turns";

const sources = [{ uid: "d1", content: "Ten days." }];

function message(exchange_id, role, channel, text, metadata = {}) {
  return { exchange_id, role, channel, parts: [{ type: "text", text }], metadata };
}

const events = [
  { kind: "status", status: "thinking", detail: null },
  { kind: "tool_call" },
  { kind: "status", status: "notice", detail: "Keywords only." },
  { kind: "tool_result", sources },
  { kind: "assistant_delta", delta: "Ten " },
  { kind: "assistant_delta", delta: "days [1]" },
];

test("sources are known while the answer still streams", () => {
  const turn = events.reduce(applyEvent, newTurn("How long?", "streaming"));
  expect(turn).toMatchObject({ state: "streaming", answer: "Ten days [1]", sources });
});

test("a turn is the same live and stored", () => {
  const final = { kind: "final", content: "Ten days [1].", sources, model_name: "m", finish_reason: "stop" };
  const live = [...events, final].reduce(applyEvent, newTurn("How long?", "streaming"));
  const stored = turnsFromMessages([
    message("a", "user", "final", "How long?"),
    message("a", "system", "system_note", "Keywords only."),
    message("a", "assistant", "final", "Ten days [1].", { sources, model: "m", finish_reason: "stop" }),
  ]);
  expect(stored).toEqual([live]);
});

test("stored turns are failed, interrupted or still running", () => {
  const turns = turnsFromMessages([
    message("a", "user", "final", "One"),
    message("a", "system", "error", "the model refused"),
    message("b", "user", "final", "Two"),
    message("b", "system", "error", "the server stopped", { extras: { reason: "interrupted" } }),
    message("c", "user", "final", "Three"),
  ]);
  expect(turns.map(({ state }) => state)).toEqual(["failed", "interrupted", "running"]);
});

test("plans, thoughts and a node's error are no part of a paused turn, live or stored", () => {
  const pause = { type: "hitl_request", question: "Go on?" };
  const live = [
    { kind: "status", status: "dispatch", detail: "Choosing a scenario" },
    { kind: "thought_delta", delta: "Hmm." },
    { kind: "node_error", error_message: "it broke" },
    { kind: "assistant_delta", delta: "Let me ask." },
    { kind: "awaiting_human", request: pause },
  ].reduce(applyEvent, newTurn("One", "streaming"));
  const messages = [
    message("a", "user", "final", "One"),
    message("a", "assistant", "thought", "Hmm."),
    message("a", "system", "error", "it broke", { extras: { node_id: "first" } }),
    message("a", "assistant", "plan", "Let me ask."),
    { ...message("a", "system", "hitl_request", ""), parts: [pause] },
  ];
  expect(turnsFromMessages(messages)).toEqual([live]);
  expect(live).toMatchObject({ state: "paused", answer: "", pause });

  const resumed = turnsFromMessages([...messages, message("a", "user", "hitl_response", "")]);
  expect(resumed).toMatchObject([{ state: "running", question: "One" }]);
});
