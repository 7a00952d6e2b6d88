import { FACT, file, QUESTION } from "./support/files";
import { expect, test } from "./support/fixtures";

const NAME = "<img src=x onerror=document.title=1>.md";

function hostileMarkdown(origin) {
  return [
    "<script>document.title = 'ran'</script>",
    `<img src="${origin}/leak" onerror="document.title = 'ran'"> <iframe src="/leak"></iframe>`,
    `![chart](${origin}/leak?secret) ![](/leak)`,
    "[script](javascript:document.title=1) [data](data:text/html,x) [api](/leak) <javascript:document.title=1>",
    `[manual](${origin}/manual)`,
    "[1]: /leak",
    `${"> ".repeat(300)}deep`,
  ].join("\n\n");
}

test("markup in an answer, a document and a file name stays text", async ({ app, page, fred, model }) => {
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const markdown = hostileMarkdown(fred.url);

  await app.add(file(NAME, `${FACT}\n\n${markdown}`));
  model.reply(`Every eleven days [1].\n\n${markdown}`);
  await app.ask(QUESTION);
  await app.citation(1).first().click();
  await expect(app.viewer.getByRole("heading", { name: NAME })).toBeVisible();

  for (const text of [app.turn(1), app.viewer.getByRole("document")]) {
    await expect(text).toContainText("<script>document.title = 'ran'</script>");
    await expect(text).toContainText("deep");
    await expect(text.locator("script, img, iframe")).toHaveCount(0);
    await expect(text.getByRole("link", { name: /^(script|data|api|javascript)/ })).toHaveCount(0);
    await expect(text.getByRole("link", { name: "manual", exact: true })).toHaveAttribute(
      "rel",
      "noopener noreferrer",
    );
  }
  await expect(page).toHaveTitle("Fred");
  expect(requested.filter((url) => url.includes("/leak"))).toEqual([]);
});
