import { expect, test } from "./support/fixtures";

test.use({ withModel: false, keywordsOnly: true });

test.beforeEach(async ({ app, fred }) => {
  await app.page.goto(`${fred.url}/chat?agent=fred.github.test_assistant`);
});

test("a pause survives a reload, and a choice or a text resumes its turn", async ({ app, page }) => {
  const choices = app.turn(1).getByRole("group", { name: "The agent's question" }).getByRole("button");
  await app.ask("hitl choice");
  await expect(choices).toHaveCount(3);
  await page.reload();
  await choices.nth(1).click();
  await expect(app.turn(1)).toContainText("option_b");

  await app.ask("hitl text");
  await page.getByRole("textbox", { name: "Your reply" }).fill("On Tuesday");
  await page.getByRole("button", { name: "Reply" }).click();
  await expect(app.turn(2)).toContainText("On Tuesday");
  await page.reload();
  await expect(app.turn(1)).toContainText(/hitl choice.*option_b/);
});

test("a new question ends a pause, and no turn stays busy", async ({ app, page }) => {
  await app.ask("approve");
  await expect(app.turn(1).getByRole("button").first()).toBeEnabled();
  await app.ask("think");
  await expect(app.turn(2)).toHaveAttribute("aria-busy", "false");
  await expect(app.turn(1).getByRole("button", { disabled: false })).toHaveCount(0);
  await page.reload();
  await expect(app.turn(1)).toContainText("Left unanswered");
  await expect(app.turn(1)).toHaveAttribute("aria-busy", "false");
  await expect(app.turn(2)).toHaveAttribute("aria-busy", "false");
});
