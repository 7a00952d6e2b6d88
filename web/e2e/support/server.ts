import { expect } from "@playwright/test";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

const BINARY = process.env.FRED || resolve(import.meta.dirname, "../../../target/debug/fred");

/** The real binary, on a free port and a data folder of its own. */
export class FredServer {
  log = "";
  #folder = mkdtempSync(join(tmpdir(), "fred-e2e-"));
  #dataFlags = ["--data-dir", join(this.#folder, "data")];
  #authFlags;
  #modelFlags;
  #environment;
  #port;
  #process;

  constructor({ modelUrl, keywordsOnly, withAccounts }) {
    this.#authFlags = withAccounts ? ["--auth", "accounts"] : [];
    this.#modelFlags = modelUrl ? ["--model-url", modelUrl, "--model", "mock"] : [];
    this.#environment = keywordsOnly
      ? { FRED_OFFLINE: "true", FRED_MODELS_DIR: join(this.#folder, "models") }
      : {};
  }

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  /** Starts again with the same port and data after `kill`. */
  async start() {
    if (!existsSync(BINARY))
      throw new Error(`${BINARY} is missing. Run "cargo build", or set FRED to the binary.`);
    this.#port ??= await freePort();
    const flags = ["--port", String(this.#port), ...this.#dataFlags, ...this.#authFlags, ...this.#modelFlags];
    this.#process = spawn(BINARY, ["serve", ...flags], { env: { ...process.env, ...this.#environment } });
    for (const output of [this.#process.stdout, this.#process.stderr])
      output.on("data", (data) => (this.log += data));

    const isUp = () =>
      fetch(`${this.url}/health`).then(
        ({ ok }) => ok,
        () => false,
      );
    await expect.poll(async () => !this.#isRunning() || isUp()).toBe(true);
    if (!this.#isRunning()) throw new Error(`fred serve exited:\n${this.log}`);
  }

  addUser(name, password) {
    execFileSync(BINARY, ["user", "add", name, "--password-stdin", ...this.#dataFlags], {
      input: password,
      stdio: "pipe",
    });
  }

  /** Adds a user with no password, and returns their invitation's link. */
  invite(name) {
    const line = execFileSync(BINARY, ["user", "add", name, ...this.#dataFlags], {
      encoding: "utf8",
      stdio: "pipe",
    });
    const { pathname, hash } = new URL(line, this.url);
    return this.url + pathname + hash;
  }

  async kill() {
    if (!this.#isRunning()) return;
    this.#process.kill("SIGKILL");
    await once(this.#process, "exit");
  }

  async remove() {
    await this.kill();
    rmSync(this.#folder, { recursive: true, force: true });
  }

  #isRunning() {
    return this.#process?.exitCode === null && this.#process.signalCode === null;
  }
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}
