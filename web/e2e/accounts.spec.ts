import { FACT, file, QUESTION } from "./support/files";
import { expect, test } from "./support/fixtures";

const PASSWORD = "a lamp on the far rock";
const NEW_PASSWORD = "a bell in the thick fog";

test.use({ withAccounts: true, keywordsOnly: true });

async function enterAs(username, { app, fred }) {
  fred.addUser(username, PASSWORD);
  await app.signIn(username, PASSWORD);
  await expect(app.userMenu).toHaveText(username);
}

async function converse({ app, model }) {
  await app.add(file("lens.md", FACT));
  model.reply("Every eleven days [1].");
  await app.ask(QUESTION);
  await expect(app.citation(1).first()).toBeVisible();
}

async function choosePassword(page, password, repeated = password) {
  await page.getByLabel("New password", { exact: true }).fill(password);
  await page.getByLabel("Repeat the new password").fill(repeated);
  await page.keyboard.press("Enter");
}

test("an invitation sets a password once, and leaves no secret in the history", async ({
  app,
  page,
  fred,
}) => {
  await expect(page.getByRole("note")).toContainText("fred user add NAME");
  const link = fred.invite("ada");
  await page.goto(link);
  await expect(page).toHaveURL(`${fred.url}/invitation`);
  expect(await page.evaluate("navigation.entries().map(({ url }) => url).join()")).not.toContain("#");

  await choosePassword(page, PASSWORD, NEW_PASSWORD);
  await expect(page.getByRole("alert")).toContainText("passwords differ");
  await choosePassword(page, PASSWORD);
  await expect(page.getByLabel("Username")).toHaveValue("ada");
  await page.keyboard.press("Enter");
  await expect(app.userMenu).toHaveText("ada");

  await page.goto(`${fred.url}/invitation`);
  await expect(page.getByRole("note")).toContainText("Open the whole link");
  await page.goto(link);
  await choosePassword(page, NEW_PASSWORD);
  await expect(page.getByRole("alert")).toContainText(/invitation/i);
  await expect(page).toHaveURL(`${fred.url}/invitation`);
});

test("a deep link opens after a wrong password and then the right one", async ({
  app,
  page,
  fred,
  model,
}) => {
  await enterAs("ada", { app, fred });
  await converse({ app, model });
  await app.citation(1).first().click();
  await expect(app.highlights).toContainText(FACT);
  const address = page.url();
  await app.signOut();

  await page.goto(address);
  await app.signIn("ada", NEW_PASSWORD);
  await expect(page.getByRole("alert")).toContainText(/password/i);
  await app.signIn("ada", PASSWORD);
  await expect(app.highlights).toContainText(FACT);
  await expect(page).toHaveURL(address);
});

test("signing out leaves nothing for the next user, in any tab", async ({
  app,
  page,
  context,
  fred,
  model,
}) => {
  await enterAs("ada", { app, fred });
  await converse({ app, model });
  const address = page.url();
  const otherTab = await context.newPage();
  await otherTab.goto(address);
  await expect(otherTab.getByRole("log")).toContainText(QUESTION);
  await page.evaluate("window.trace = localStorage.trace = sessionStorage.trace = 'ada'");

  await app.signOut();
  await expect(page).toHaveURL(`${fred.url}/chat`);
  expect(await page.evaluate("window.trace ?? localStorage.trace ?? sessionStorage.trace")).toBeUndefined();
  await expect(otherTab.getByRole("heading", { name: "Sign in" })).toBeVisible();

  await enterAs("grace", { app, fred });
  for (const tab of [page, otherTab]) {
    await expect(tab.getByRole("heading", { name: "Start with your documents" })).toBeVisible();
    await expect(tab.locator("body")).not.toContainText(/lens|eleven|uploaded/);
  }
  await expect(otherTab).toHaveURL(address);
});

test("a revoked session brings back the form, even during an upload", async ({ app, page, fred }) => {
  await enterAs("ada", { app, fred });
  const dialogs = [];
  page.on("dialog", (dialog) => {
    dialogs.push(dialog.type());
    return dialog.dismiss();
  });
  await page.route("**/upload-process-documents", () => {});
  await app.pick("Add files", [file("lens.md", FACT)]);
  await expect(app.uploadSummary).toBeVisible();

  const [{ name, value }] = await page.context().cookies();
  const revocation = await fetch(`${fred.url}/control-plane/v1/auth/logout`, {
    method: "POST",
    headers: { cookie: `${name}=${value}`, origin: fred.url },
  });
  expect(revocation.status).toBe(204);
  await expect(app.signInHeading).toBeVisible();

  await app.signIn("ada", PASSWORD);
  await expect(page.getByRole("heading", { name: "Start with your documents" })).toBeVisible();
  await expect(app.uploadSummary).toBeHidden();
  expect(dialogs).toEqual([]);
});

test("the password is changed by keyboard, given the current one", async ({ app, page, fred }) => {
  await enterAs("ada", { app, fred });
  await app.userMenu.press("Enter");
  await page.getByRole("menuitem", { name: "Change password" }).press("Enter");
  const current = page.getByLabel("Current password");
  await expect(current).toBeFocused();
  await current.fill("not the password");
  await choosePassword(page, NEW_PASSWORD);
  await expect(page.getByRole("alert")).toContainText(/password/i);

  await current.fill(PASSWORD);
  await current.press("Enter");
  await expect(page.getByRole("dialog")).toContainText("Your password is changed");
  await page.keyboard.press("Enter");
  await expect(app.userMenu).toBeFocused();

  await app.signOut();
  await app.signIn("ada", NEW_PASSWORD);
  await expect(app.userMenu).toHaveText("ada");
});

test("a sign-out that fails says so", async ({ app, page, fred }) => {
  await enterAs("ada", { app, fred });
  await fred.kill();
  await app.userMenu.click();
  await page.getByRole("menuitem", { name: "Sign out" }).click();
  await expect(page.getByRole("menu").getByRole("alert")).toContainText("Fred cannot be reached");
});

test.describe("without accounts", () => {
  test.use({ withAccounts: false });

  test("there is no user menu and no invitation page", async ({ app, page, fred }) => {
    await expect(app.questionBox).toBeVisible();
    await expect(app.userMenu).toBeHidden();
    await page.goto(`${fred.url}/invitation#secret`);
    await expect(page.getByRole("heading")).toHaveText("There is no such page");
  });
});
