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
