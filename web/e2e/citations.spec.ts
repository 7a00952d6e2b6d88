import { FACT, file, handbook, QUESTION } from "./support/files";
import { expect, test } from "./support/fixtures";
import { pause } from "./support/model";

async function expectHandbookPassage(app) {
  await expect(app.viewer.getByRole("heading", { name: "handbook.pdf" })).toBeVisible();
  await expect(app.highlights.filter({ hasText: FACT })).toBeInViewport();
  await expect(app.viewer.getByText(/^page 3/).first()).toBeInViewport();
  await expect(app.viewer.getByRole("link", { name: "Open PDF" })).toHaveAttribute("href", /#page=3$/);
}

test("a streamed answer cites a PDF, and the citation opens the passage, also after a reload", async ({
  app,
  page,
  model,
}) => {
  await app.add(handbook);
  const rest = pause();
  model.reply("Every **eleven** days [1]", rest, ", not [99].");
  await app.ask(QUESTION);

  await app.citation(1).click();
  await expectHandbookPassage(app);
  await expect(app.turn(1)).toHaveAttribute("aria-busy", "true");
  expect(model.requests[0]).toContain(FACT);

  rest.release();
  await expect(app.turn(1)).toContainText("Answered by mock");
  await expect(app.turn(1)).toContainText("Every eleven days 1, not [99].");
  const live = await app.turn(1).ariaSnapshot();

  await page.reload();
  await expectHandbookPassage(app);
  expect(await app.turn(1).ariaSnapshot()).toBe(live);

  const href = await app.viewer.getByRole("link", { name: "Open PDF" }).getAttribute("href");
  const original = await page.request.get(new URL(href, page.url()).href);
  expect(await original.body()).toEqual(handbook.buffer);
});

test.describe("with no chat model", () => {
  test.use({ withModel: false });

  test("the answer quotes the document, and the keyboard opens and closes the citation", async ({
    app,
    page,
  }) => {
    await expect(page.getByText("No chat model is connected")).toBeVisible();
    await app.add(handbook);
    await app.ask(QUESTION);
    await expect(app.turn(1)).toContainText(FACT);

    await app.citation(1).first().press("Enter");
    await expectHandbookPassage(app);
    await page.keyboard.press("Escape");
    await expect(app.viewer).toBeHidden();
    await expect(app.citation(1).first()).toBeFocused();
  });

  test("a citation of a replaced or deleted document says so", async ({ app }) => {
    await app.add(file("lens.md", FACT));
    await app.ask(QUESTION);
    await app.citation(1).first().click();
    await expect(app.highlights).toHaveText(FACT);

    await app.add(file("lens.md", "The lens was sold to a museum."));
    await expect(app.viewer).toContainText("has changed since");
    await expect(app.viewer.getByRole("figure")).toContainText(FACT);
    await expect(app.viewer.getByRole("document")).toHaveText("The lens was sold to a museum.");
    await expect(app.highlights).toHaveCount(0);

    await app.delete("lens.md");
    await expect(app.viewer).toContainText("This document has been deleted.");
    await expect(app.viewer).not.toContainText("museum");
  });

  test("on a phone the documents and the passage open over the chat", async ({ app, page }) => {
    await page.setViewportSize({ width: 375, height: 700 });
    await page.getByRole("button", { name: "Documents", exact: true }).click();
    await app.add(handbook);
    await page.getByRole("button", { name: "Close the documents" }).click();
    await app.ask(QUESTION);
    await app.citation(1).first().click();
    await expect(app.highlights.first()).toBeInViewport();

    await page.goBack();
    await expect(app.viewer).toBeHidden();
    await expect(app.questionBox).toBeInViewport({ ratio: 1 });
  });
});

test.describe("with keyword search only", () => {
  test.use({ withModel: false, keywordsOnly: true });

  test("a passage deep in a long document is highlighted, and only its surroundings are rendered", async ({
    app,
  }) => {
    const section = (_, number) =>
      `## Part ${number}\n\n${"Cargo 🚢 is weighed \\* twice &amp; logged. ".repeat(20)}\n\n`;
    const sections = Array.from({ length: 1000 }, section).toSpliced(900, 0, `## Upkeep\n\n${FACT}\n\n`);
    await app.add(file("long.md", sections.join("")));
    await expect(app.library).toContainText("Keyword search only");
    await app.ask(QUESTION);
    await app.citation(1).first().click();

    await expect(app.highlights.filter({ hasText: FACT })).toBeInViewport();
    expect(await app.viewer.getByRole("heading").count()).toBeLessThan(50);
    await app.viewer.getByRole("document").press("Home");
    await expect(app.viewer.getByRole("heading", { name: "Part 0" })).toBeInViewport();
  });
});
