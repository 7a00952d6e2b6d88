import { expect, test } from "vitest";
import { displayedOffset, locate } from "./spans";

test("offsets count code points", () => {
  expect(locate("😀😀 cited 𝒳 end", { start: 3, end: 10, text: "cited 𝒳" })).toEqual({ start: 5, end: 13 });
});

test("a span whose text changed or is gone is not found", () => {
  expect(locate("now other words", { start: 4, end: 9, text: "cited" })).toBeNull();
  expect(locate("short", { start: 400, end: 405, text: "cited" })).toBeNull();
});

// The bar marks the same place in the source and in what it displays.
test.each([
  ["plain |words", "plain |words"],
  ["a \\* b \\_ |c", "a * b _ |c"],
  ["caf&eacute; &amp; |amp", "café & |amp"],
  ["a\\* &nothing; |b", "a* &nothing; |b"],
  ["one\n> two |three", "one\ntwo |three"],
  ["```text\nthe |text\n```", "the |text"],
  ["`code`|", "code|"],
])("%j", (source, displayed) => {
  const offset = displayedOffset(source.replace("|", ""), displayed.replace("|", ""), source.indexOf("|"));
  expect(offset).toBe(displayed.indexOf("|"));
});
