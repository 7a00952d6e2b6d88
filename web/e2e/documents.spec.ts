import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { file, handbook } from "./support/files";
import { expect, test } from "./support/fixtures";

test.use({ withModel: false });

function folderOf(files) {
  const folder = test.info().outputPath("harbour");
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Drags a path in from outside the browser, which Playwright's own drag cannot do. */
async function drop(page, path) {
  const browser = await page.context().newCDPSession(page);
  const drag = { x: 700, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver"])
    await browser.send("Input.dispatchDragEvent", { type, ...drag });
  await expect(page.getByText("Drop to add")).toBeVisible();
  await browser.send("Input.dispatchDragEvent", { type: "drop", ...drag });
}

test("a damaged file and an unsupported one fail alone, each with its reason", async ({ app }) => {
  await app.pick("Add files", [
    file("damaged.pdf", handbook.buffer.subarray(0, 40)),
    file("tool.exe", "MZ"),
    handbook,
  ]);

  await expect(app.document("handbook.pdf")).toContainText(/Ready|Searchable/);
  await expect(app.document("damaged.pdf")).toContainText(/Failed.*damaged/i);
  await expect(app.library.getByRole("list", { name: "Files not added" })).toContainText(
    /not supported.*tool\.exe/,
  );
  await expect(app.library).toContainText("1 failed");
});

test("a dropped folder keeps its tree, and adding it again replaces what changed", async ({ app, page }) => {
  const folder = folderOf({
    "tides.md": "High at noon.",
    "crew/rota.txt": "*Mondays* off",
    ".git/notes.md": "Hidden",
  });
  await expect(page.getByRole("heading", { name: "Start with your documents" })).toBeVisible();
  await drop(page, folder);
  await expect(app.uploadSummary).toHaveText("2 uploaded");
  await expect(app.document("rota.txt")).toContainText("harbour/crew");

  await app.document("rota.txt").click();
  await expect(app.viewer.getByRole("document")).toHaveText("*Mondays* off");

  await app.pick("Add a folder", folderOf({ "crew/rota.txt": "Tuesdays off" }));
  await expect(app.viewer.getByRole("document")).toHaveText("Tuesdays off");
  await expect(app.library).toContainText("2 documents");

  await app.delete("harbour/tides.md");
  await expect(app.document("tides.md")).toBeHidden();
  await expect(app.library).toContainText("1 document");
});

test("files that could not be sent can be sent again", async ({ app, fred }) => {
  await expect(app.library).toContainText("None yet");
  await fred.kill();
  await app.pick("Add files", [file("tides.md", "High at noon.")]);
  await expect(app.uploadSummary).toHaveText("1 not added");

  await fred.start();
  await app.library.getByRole("button", { name: "Send 1 file again" }).click();
  await expect(app.document("tides.md")).toContainText(/Ready|Searchable/);
});

test.describe("with keyword search only", () => {
  test.use({ keywordsOnly: true });

  test("a long list draws only the rows in view, and scrolls to its oldest document", async ({ app }) => {
    const notes = Array.from({ length: 230 }, (_, number) => file(`note-${number}.txt`, `Note ${number}`));
    await app.add(file("oldest.txt", "The first note"));
    await app.pick("Add files", notes);
    await expect(app.library).toContainText("231 documents");
    expect(await app.document("note-").count()).toBeLessThan(40);

    await app.document("note-").first().press("End");
    await expect(app.document("oldest.txt")).toBeInViewport();
  });
});
