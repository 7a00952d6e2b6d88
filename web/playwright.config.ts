import { defineConfig } from "@playwright/test";
import { findChromium } from "./e2e/support/chromium";

export default defineConfig({
  testDir: "e2e",
  // Each test starts its own server, which embeds on every core.
  workers: 1,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 30_000 },
  reporter: "list",
  use: {
    viewport: { width: 1400, height: 900 },
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium() },
  },
});
