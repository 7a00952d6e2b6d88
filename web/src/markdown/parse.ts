import type { Nodes, Root } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

// These stay ordinary text. A definition would hide its own line from the reader, and `[1]: https://…` would
// turn every citation `[1]` into a link.
const LITERAL_CONSTRUCTS = ["htmlFlow", "definition", "gfmFootnoteDefinition"];

const options = {
  extensions: [gfm({ singleTilde: false }), { disable: { null: LITERAL_CONSTRUCTS } }],
  mdastExtensions: [gfmFromMarkdown()],
};

/** Null when the text nests too deeply for the parser. */
export function parseMarkdown(source: string): Root | null {
  try {
    return fromMarkdown(source, options);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

/** The words alone, on one line. */
export function plainText(source: string): string {
  const tree = parseMarkdown(source);
  return tree ? textOf(tree).replace(/\s+/g, " ").trim() : source;
}

function textOf(node: Nodes): string {
  if (!("children" in node)) return "value" in node && node.type !== "html" ? node.value : " ";
  const endsWord = ["paragraph", "heading", "tableCell"].includes(node.type);
  return node.children.map(textOf).join("") + (endsWord ? " " : "");
}
