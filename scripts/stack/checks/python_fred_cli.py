"""The Python Fred's own `fred-agents-cli`, against the Fred at FRED_URL."""

import os
import subprocess
import unittest

FRED = os.environ["FRED_URL"]
COMMAND = ["fred-agents-cli", "--no-color", "--base-url", FRED, "--metrics-url", f"{FRED}/metrics"]


class PythonCli(unittest.TestCase):
    def assert_dialogue(self, session, *steps):
        """Each step is a line to type, and a pattern for what must follow the previous step's."""
        typed = "".join(f"{line}\n" for line, _ in steps)
        flags = ["--agent", "fred.github.test_assistant", "--session-id", session]
        shown = subprocess.check_output([*COMMAND, *flags], input=typed, text=True, timeout=120)
        self.assertRegex(shown, "(?s)^" + "".join(f"(?>.*?{pattern})" for _, pattern in steps))

    def test_chats_and_answers_a_pause_without_streaming(self):
        self.assert_dialogue(
            "plain",
            ("/mode final", "Switched to final mode"),
            ("/agents", "fred.github.rag_expert"),
            ("echo hello", "> Echo: echo hello\n"),
            ("hitl choice", r"3\. Defer"),
            ("3", "You chose option_c"),
        )

    def test_streams_answers_pauses_and_inspects(self):
        self.assert_dialogue(
            "streamed",
            ("/mode stream", "stream mode"),
            ("trace", r"\[status\] dispatch.*?This answer comes word by word"),
            ("hitl choice", r"2\. Reject"),
            ("2", "You chose option_b"),
            ("hitl text", "Your answer:"),
            ("On Tuesday", "You wrote: On Tuesday"),
            ("approve", r"\[tool\] rehearse.*?1\. Proceed"),
            ("1", r"\[tool_result\] Done"),
            ("/history", r"You +trace.*?\[HITL reply\]  ✓ Reject.*?\[tool result\]  ✓ Done"),
            ("/sessions", r"streamed  \([1-9]\d* msgs\)"),
            ("/checkpoints", r"Checkpoint threads.*?streamed +[1-9]"),
            ("/checkpoint streamed", r"Checkpoints for session streamed.*?input +question"),
            ("/stats", r"Threads: +[1-9].*?Checkpoints: +[1-9]"),
            ("/kpi", r"Recent turns.*?stop +streamed"),
            ("/kpi prom turn", r"\[fred_turn_\w+\] +avg="),
        )


unittest.main()
