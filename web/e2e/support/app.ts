import { expect } from "@playwright/test";

/** The app as a user sees it. */
export class App {
  constructor(page) {
    this.page = page;
    this.library = page.getByRole("complementary", { name: "Documents" });
    this.viewer = page.getByRole("complementary", { name: "Document viewer" });
    this.highlights = this.viewer.getByRole("mark");
    this.questionBox = page.getByRole("textbox", { name: "Your question" });
    this.uploadSummary = this.library.getByRole("region", { name: "Upload" }).getByRole("status");
    this.userMenu = page.getByRole("button", { name: "Account:" });
    this.signInHeading = page.getByRole("heading", { name: "Sign in" });
  }

  document(name) {
    return this.library.getByRole("list", { name: "Your documents" }).getByRole("link", { name });
  }

  turn(number) {
    return this.page.getByRole("article", { name: `Question ${number}` });
  }

  citation(number) {
    return this.page.getByRole("link", { name: `Source ${number}:` });
  }

  async signIn(username, password) {
    await this.page.getByLabel("Username").fill(username);
    await this.page.getByLabel("Password").fill(password);
    await this.page.keyboard.press("Enter");
  }

  async signOut() {
    await this.userMenu.click();
    await this.page.getByRole("menuitem", { name: "Sign out" }).click();
    await expect(this.signInHeading).toBeVisible();
  }

  async pick(button, files) {
    const chooser = this.page.waitForEvent("filechooser");
    await this.library.getByRole("button", { name: button }).click();
    await (await chooser).setFiles(files);
  }

  /** Adds a file and waits until it can be searched. */
  async add(file) {
    await this.pick("Add files", [file]);
    await expect(this.uploadSummary).toHaveText("1 uploaded");
    await expect(this.document(file.name)).toContainText(/Ready|Searchable/);
  }

  async ask(question) {
    await this.questionBox.fill(question);
    await this.questionBox.press("Enter");
    await expect(this.questionBox).toBeEmpty();
  }

  /** Clicks a "Delete …" button and confirms. */
  async delete(what) {
    await this.page.getByRole("button", { name: `Delete ${what}` }).click();
    await this.page.getByRole("dialog").getByRole("button", { name: "Delete", exact: true }).click();
    await expect(this.page.getByRole("dialog")).toBeHidden();
  }
}
