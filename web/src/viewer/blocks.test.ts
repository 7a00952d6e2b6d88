import { expect, test } from "vitest";
import { splitIntoBlocks } from "./blocks";

const textsOf = (text, blocks) => blocks.map(({ start, end }) => text.slice(start, end));

test("anchors start blocks, and an empty page keeps its own", () => {
  const text = "<!-- page 1 -->\nOne\n<!-- page 2 -->\n<!-- slide 3 -->\nThree";
  const blocks = splitIntoBlocks(text, true);
  expect(blocks.map(({ anchor }) => anchor)).toEqual(["page 1", "page 2", "slide 3"]);
  expect(textsOf(text, blocks)).toEqual(["One\n", "", "Three"]);
});

test.each([
  ["a fence", "```\n<!-- page 1 -->\n```\n", true],
  ["plain text", "<!-- page 1 -->\nOne", false],
])("an anchor in %s is text", (_name, text, isMarkdown) => {
  expect(splitIntoBlocks(text, isMarkdown)).toEqual([{ start: 0, end: text.length, prefix: "" }]);
});

test.each([
  ["paragraphs", "Some words here.\n\n".repeat(5000), ""],
  ["a table", "| a | b |\n| --- | --- |\n" + "| 1 | 2 |\n".repeat(5000), "| a | b |\n| --- | --- |\n"],
  ["a fence", "````js\n" + "code\n\n```\n".repeat(5000) + "````\n", "````\n"],
  ["one line", "word ".repeat(20_000), ""],
  ["one word", "x" + "😀".repeat(20_000), ""],
])("%s: blocks are small, lose nothing and carry their context", (_name, text, prefix) => {
  const blocks = splitIntoBlocks(text, true);
  const texts = textsOf(text, blocks);
  expect(texts.join("")).toBe(text);
  expect(texts.every((piece) => piece.length <= 16_000 && piece.isWellFormed())).toBe(true);
  expect(new Set(blocks.slice(1).map((block) => block.prefix))).toEqual(new Set([prefix]));
});
