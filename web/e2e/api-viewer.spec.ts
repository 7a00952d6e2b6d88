import { expect, test } from "./support/fixtures";

test.use({ withModel: false, keywordsOnly: true });

test("the API viewer describes a route and calls it", async ({ app, fred }) => {
  const { page } = app;
  await page.goto(`${fred.url}/docs#health`);
  await expect(page.getByText("Check that Fred is up").last()).toBeVisible();
  await page.getByRole("button", { name: "Try" }).click();
  await expect(page.getByText('"status": "ok"')).toBeVisible();
});
