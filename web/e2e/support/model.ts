import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** An OpenAI-style chat endpoint that plays scripts, one for each request. */
export class ScriptedModel {
  /** The bodies of the requests so far. */
  requests = [];
  #scripts = [];
  #server = createServer((request, response) => this.#answer(request, response));

  async start() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
  }

  get url() {
    return `http://127.0.0.1:${this.#server.address().port}/v1`;
  }

  /** Queues a reply. Each step is a piece of text, or a promise that holds the stream until it resolves. */
  reply(...steps) {
    this.#scripts.push(steps);
  }

  stop() {
    this.#server.closeAllConnections();
    this.#server.close();
  }

  async #answer(request, response) {
    this.requests.push(await text(request));
    const steps = this.#scripts.shift();
    if (!steps) {
      response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify({ error: { message: "no reply is scripted" } }));
      return;
    }
    const send = (delta, finish_reason) =>
      response.write(
        `data: ${JSON.stringify({ model: "mock", choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
      );
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const step of steps) {
      if (typeof step === "string") send({ content: step }, null);
      else await step;
    }
    send({}, "stop");
    response.end("data: [DONE]\n\n");
  }
}

/** A step for `reply` that holds the stream until its `release` is called. */
export function pause() {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  return Object.assign(held, { release });
}
