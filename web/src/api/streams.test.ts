import { expect, test } from "vitest";
import { readJsonLines, readServerSentEvents } from "./streams";

function streamOf(text, chunkSize, cancel = undefined) {
  const bytes = new TextEncoder().encode(text);
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      if (offset >= bytes.length) controller.close();
      else controller.enqueue(bytes.slice(offset, (offset += chunkSize)));
    },
    cancel,
  });
}

async function collect(items) {
  const all = [];
  for await (const item of items) all.push(item);
  return all;
}

test.each([1, 2, 7, 1000])("events survive chunks of %i bytes, ids and comments", async (size) => {
  const text = ': alive\n\nid: 1\ndata: {"delta":"é😀"}\n\ndata:{"delta":"b"}\r\n\r\n';
  expect(await collect(readServerSentEvents(streamOf(text, size)))).toEqual([
    { delta: "é😀" },
    { delta: "b" },
  ]);
});

test("a line that was cut short is dropped", async () => {
  expect(await collect(readJsonLines(streamOf('{"a":1}\n\n{"a":', 3)))).toEqual([{ a: 1 }]);
});

test("leaving early closes the connection", async () => {
  let closed = false;
  const lines = readJsonLines(streamOf("1\n2\n3\n4\n5\n", 2, () => (closed = true)));
  await lines.next();
  await lines.return(undefined);
  expect(closed).toBe(true);
});
