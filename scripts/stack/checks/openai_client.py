"""OpenAI's own client, against the Fred at FRED_URL."""

import os
import unittest

import openai

ASSISTANT = "fred.github.assistant"
TESTER = "fred.github.test_assistant"

client = openai.OpenAI(base_url=os.environ["FRED_URL"] + "/v1", api_key="unused", max_retries=0)
CONVERSATION = [
    {"role": "user", "content": "My cat is called Biscuit."},
    {"role": "assistant", "content": "Your cat is called Biscuit."},
    {"role": "user", "content": "What is my cat called?"},
]


def complete(agent, question, **options):
    messages = [{"role": "user", "content": question}]
    return client.chat.completions.create(model=agent, messages=messages, **options)


class OpenAiClient(unittest.TestCase):
    def assert_is_counted(self, usage):
        self.assertGreater(min(usage.prompt_tokens, usage.completion_tokens), 0)
        self.assertEqual(usage.total_tokens, usage.prompt_tokens + usage.completion_tokens)

    def test_lists_the_agents_as_models(self):
        self.assertLessEqual({ASSISTANT, TESTER}, {model.id for model in client.models.list()})

    def test_answers_from_the_whole_conversation(self):
        reply = client.chat.completions.create(model=ASSISTANT, messages=CONVERSATION)
        self.assertIn("Biscuit", reply.choices[0].message.content)
        self.assertEqual(reply.choices[0].finish_reason, "stop")
        self.assert_is_counted(reply.usage)

    def test_streams(self):
        with client.chat.completions.stream(
            model=ASSISTANT, messages=CONVERSATION, stream_options={"include_usage": True}
        ) as stream:
            deltas = [event.delta for event in stream if event.type == "content.delta"]
            reply = stream.get_final_completion()
        self.assertGreater(len(deltas), 1)
        self.assertIn("Biscuit", "".join(deltas))
        self.assertEqual(reply.choices[0].finish_reason, "stop")
        self.assert_is_counted(reply.usage)

    def test_an_unknown_model_raises(self):
        with self.assertRaises(openai.NotFoundError) as raised:
            complete("absent", "Hello")
        self.assertIn("GET /v1/models", raised.exception.body["message"])

    def test_a_failed_turn_raises(self):
        with self.assertRaises(openai.APIStatusError):
            complete(TESTER, "fail")
        with self.assertRaises(openai.APIError) as raised:
            list(complete(TESTER, "fail", stream=True))
        self.assertNotIsInstance(raised.exception, openai.APIConnectionError)


unittest.main()
