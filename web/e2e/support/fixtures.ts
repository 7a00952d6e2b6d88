import { test as base, expect } from "@playwright/test";
import { App } from "./app";
import { ScriptedModel } from "./model";
import { FredServer } from "./server";

export { expect };

export const test = base.extend({
  withModel: [true, { option: true }],
  withAccounts: [false, { option: true }],
  keywordsOnly: [false, { option: true }],

  async model({ withModel }, use) {
    const model = withModel ? new ScriptedModel() : undefined;
    await model?.start();
    await use(model);
    model?.stop();
  },

  async fred({ model, keywordsOnly, withAccounts }, use, testInfo) {
    const fred = new FredServer({ modelUrl: model?.url, keywordsOnly, withAccounts });
    try {
      await fred.start();
      await use(fred);
    } finally {
      await fred.remove();
      await testInfo.attach("server log", { body: fred.log });
    }
  },

  /** The open app. Any test fails on a script error, a policy violation or a request to another origin. */
  async app({ page, fred }, use) {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      // Tests provoke failed requests on purpose, and check what the page says about them.
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    page.on("request", (request) => {
      if (!request.url().startsWith(`${fred.url}/`)) faults.push(`request to ${request.url()}`);
    });
    await page.goto(fred.url);
    await use(new App(page));
    expect(faults).toEqual([]);
  },
});
