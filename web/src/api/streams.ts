// Readers for the two streamed formats. Leaving a loop over either closes the connection.

type Bytes = ReadableStream<Uint8Array>;

export async function* readServerSentEvents<Event>(bytes: Bytes): AsyncGenerator<Event> {
  for await (const line of readLines(bytes)) {
    if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length)) as Event;
  }
}

export async function* readJsonLines<Line>(bytes: Bytes): AsyncGenerator<Line> {
  for await (const line of readLines(bytes)) {
    if (line.trim()) yield JSON.parse(line) as Line;
  }
}

/** A last line with no line end was cut short, and is dropped. */
async function* readLines(bytes: Bytes): AsyncGenerator<string> {
  const reader = bytes.getReader();
  const decoder = new TextDecoder();
  let unfinished = "";
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      const lines = (unfinished + decoder.decode(chunk.value, { stream: true })).split("\n");
      unfinished = lines.pop() ?? "";
      yield* lines;
    }
  } finally {
    await reader.cancel();
  }
}
