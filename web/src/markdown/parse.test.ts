import { expect, test } from "vitest";
import { plainText } from "./parse";

test("plain text drops the marks and keeps words apart", () => {
  const source = "<!-- page 2 -->\n## Tides\nHigh at **no**on.\n\n| a | b |\n|---|---|\n| 1 | 2 |";
  expect(plainText(source)).toBe("Tides High at noon. a b 1 2");
});
