"""Every event of the test assistant at FRED_URL, read by the Python SDK's closed models."""

import json
import os
import unittest

import httpx
from fred_sdk.contracts.runtime import RuntimeEvent, RuntimeEventKind
from pydantic import TypeAdapter

SCENARIOS = [
    "echo", "model", "hitl choice", "hitl text", "trace", "error", "think", "markdown", "long",
    "files", "geo", "document", "approve", "fail", "slow", "tools", "anything else",
]
NEVER_SENT = {"turn_persisted", "execution_interrupted"}

fred = httpx.Client(base_url=os.environ["FRED_URL"], timeout=60)


def events_of(session, **request):
    request |= {"agent_id": "fred.github.test_assistant", "session_id": session}
    with fred.stream("POST", "/agents/execute/stream", json=request) as reply:
        for line in reply.raise_for_status().iter_lines():
            if line.startswith("data: "):
                yield json.loads(line.removeprefix("data: "))


def play(scenario):
    """Takes the first choice of a pause, and cancels the tool that takes a minute."""
    for event in events_of(scenario, input=scenario):
        yield event
        if scenario == "slow" and event["kind"] == "tool_call":
            fred.post("/agents/sessions/slow/cancel").raise_for_status()
    if pause := event.get("request"):
        reply = {"answer": "Go on" if pause["free_text"] else pause["choices"][0]["id"]}
        yield from events_of(scenario, resume_payload=reply, interrupt_id=pause["interrupt_id"])


def without_intended_differences(event):
    """The specification has `checkpoint_id`, and links that `open` or `cite`. The SDK has not."""
    event.get("request", {}).pop("checkpoint_id", None)
    for part in event.get("ui_parts", []):
        if part.get("kind") in ("open", "cite"):
            del part["kind"]
    return event


class PythonSdk(unittest.TestCase):
    def test_reads_every_kind_of_event(self):
        model, kinds = TypeAdapter(RuntimeEvent), set()
        for scenario in SCENARIOS:
            with self.subTest(scenario):
                for event in play(scenario):
                    kinds.add(model.validate_python(without_intended_differences(event)).kind.value)
        self.assertEqual(kinds, {kind.value for kind in RuntimeEventKind} - NEVER_SENT)


unittest.main()
