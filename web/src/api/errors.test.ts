import { expect, test } from "vitest";
import { errorFromResponse } from "./errors";

test.each([
  [404, '{"detail":"no such document"}', "No such document."],
  [422, '{"detail":{"code":"chat_input_too_long","message":"Too long."}}', "Too long."],
  [422, '{"detail":[{"msg":"input is blank"},{"msg":"no agent"}]}', "Input is blank; no agent."],
  [502, "<html>Bad gateway</html>", "The server answered 502. Look for r-1 in the server's log."],
])("%i %s", async (status, body, message) => {
  const error = await errorFromResponse(new Response(body, { status, headers: { "x-request-id": "r-1" } }));
  expect(error).toMatchObject({ status, message });
});
