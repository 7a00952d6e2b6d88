// The one place where a failed request becomes text for the user.

export class ApiError extends Error {
  constructor(
    message: string,
    /** Null when the server gave no answer. */
    readonly status: number | null,
  ) {
    super(message);
  }
}

export function unreachable(): ApiError {
  return new ApiError("Fred cannot be reached. Check that the server is running.", null);
}

export async function errorFromResponse(response: Response): Promise<ApiError> {
  const body: unknown = await response.json().catch(() => null);
  const cause = asSentence(describe(field(body, "detail")) || `the server answered ${response.status}`);
  const requestId = response.headers.get("x-request-id");
  const hint = response.status >= 500 && requestId ? ` Look for ${requestId} in the server's log.` : "";
  return new ApiError(cause + hint, response.status);
}

export function hasStatus(error: unknown, status: number | null): boolean {
  return error instanceof ApiError && error.status === status;
}

/** The server writes its messages as lower-case fragments. */
export function asSentence(message: string): string {
  const text = message.trim();
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?…]$/.test(text) ? "" : ".");
}

function describe(detail: unknown): string {
  if (typeof detail === "string") return detail;
  if (Array.isArray(detail)) return detail.map(describe).join("; ");
  const message = field(detail, "message") ?? field(detail, "msg");
  return typeof message === "string" ? message : "";
}

function field(value: unknown, name: string): unknown {
  return typeof value === "object" && value !== null ? Reflect.get(value, name) : undefined;
}
