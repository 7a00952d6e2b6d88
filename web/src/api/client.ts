import createClient from "openapi-fetch";
import { errorFromResponse, unreachable } from "./errors";
import type { paths } from "./schema.gen";

/** Every request goes through this client, which rejects with an `ApiError` on any failure. */
export const api = createClient<paths>();

api.use({
  async onResponse({ response }) {
    if (!response.ok) throw await errorFromResponse(response);
  },
  onError: ({ request }) => (request.signal.aborted ? undefined : unreachable()),
});

/** The reply's body. Failures have been thrown by now, which the generated types cannot know. */
export async function bodyOf<Body>(reply: Promise<{ data?: Body }>): Promise<NonNullable<Body>> {
  return (await reply).data as NonNullable<Body>;
}
