import { FACT, file, QUESTION } from "./support/files";
import { expect, test } from "./support/fixtures";
import { pause } from "./support/model";

async function askAgainAndSucceed(app, model) {
  model.reply("Every eleven days.");
  await app.turn(1).getByRole("button", { name: "Ask again" }).click();
  await expect(app.turn(2)).toContainText(QUESTION);
  await expect(app.turn(2)).toContainText("Every eleven days.");
}

/** Leaves an answer half streamed, and returns the function that lets it finish. */
async function startAnswer(app, model) {
  await app.add(file("lens.md", FACT));
  const rest = pause();
  model.reply("Every eleven", rest, " days [1].");
  await app.ask(QUESTION);
  await expect(app.turn(1)).toContainText("Every eleven");
  return rest.release;
}

test("after kill -9 during an answer and a restart, the question shows as interrupted", async ({
  app,
  page,
  fred,
  model,
}) => {
  await startAnswer(app, model);
  await fred.kill();
  await expect(page.getByRole("alert")).toContainText("Fred cannot be reached");

  await fred.start();
  await expect(app.turn(1)).toContainText("Interrupted");
  await expect(page.getByRole("alert")).toBeHidden();
  await page.reload();
  await expect(app.turn(1)).toContainText("Interrupted");
  await askAgainAndSucceed(app, model);
});

test("an answer goes on through a reload", async ({ app, page, model }) => {
  const finish = await startAnswer(app, model);
  await page.reload();
  await expect(app.turn(1)).toHaveAttribute("aria-busy", "true");
  finish();
  await expect(app.turn(1)).toContainText("Every eleven days 1.");
});

test("an answer goes on while another chat is open", async ({ app, page, model }) => {
  const finish = await startAnswer(app, model);
  await page.getByRole("button", { name: "New chat" }).click();
  await expect(app.turn(1)).toBeHidden();
  await page.goBack();
  await expect(app.turn(1)).toContainText("Every eleven");
  finish();
  await expect(app.turn(1)).toContainText("Every eleven days 1.");
});

test("a failed answer gives the model's reason, and can be asked again", async ({ app, model }) => {
  await app.add(file("lens.md", FACT));
  await app.ask(QUESTION);
  await expect(app.turn(1).getByRole("alert")).toContainText("no reply is scripted");
  await askAgainAndSucceed(app, model);
});

test("a question that cannot be sent stays in the box", async ({ app, page, fred }) => {
  await app.questionBox.fill("x".repeat(5003));
  await expect(page.getByRole("alert")).toContainText("Shorten it by 3 characters");
  await expect(page.getByRole("button", { name: "Send" })).toBeDisabled();

  await fred.kill();
  await app.questionBox.fill(QUESTION);
  await app.questionBox.press("Enter");
  await expect(page.getByRole("alert")).toContainText("Fred cannot be reached");

  await fred.start();
  await expect(page.getByRole("alert")).toBeHidden();
  await expect(app.questionBox).toHaveValue(QUESTION);
});

test("the chosen agent survives a reload, and a deleted chat is gone", async ({ app, page, model }) => {
  await app.add(file("lens.md", FACT));
  const agents = page.getByRole("radiogroup", { name: "Agent" });
  await agents.getByText(/assistant/i).click();
  model.reply("I have no idea.");
  await app.ask(QUESTION);
  await expect(app.turn(1)).toContainText("Answered by mock");
  expect(model.requests[0]).not.toContain(FACT);

  await page.reload();
  await expect(agents.getByRole("radio", { name: /assistant/i })).toBeChecked();
  const address = page.url();
  await app.delete("this chat");
  await page.goto(address);
  await expect(page.getByRole("log").getByRole("heading", { name: /assistant/i })).toBeVisible();
  await expect(app.turn(1)).toBeHidden();
});
