// Cuts a document into blocks that each parse by themselves, so that only those in view need to be parsed.

import type { Span } from "./spans";

export interface Block extends Span {
  /** What must come before the block for it to parse: the header of a cut table, or a cut fence's opening. */
  prefix: string;
  /** "page 3" or "slide 3", when the block starts one. */
  anchor?: string;
}

/** Past this size a block ends at the next paragraph. */
const TARGET_SIZE = 3000;
/** Past this size it ends at the next line, and a longer line is itself cut. */
const MAX_SIZE = 8000;

const ANCHOR = /^<!-- ((?:page|slide) \d+) -->\s*$/;
const FENCE = /^ {0,3}(`{3,}(?!.*`)|~{3,})/;
const TABLE_RULE = /^\|( *:?-+:? *\|)+\s*$/;

export function splitIntoBlocks(text: string, isMarkdown: boolean): Block[] {
  const blocks: Block[] = [];
  let block: Block = { start: 0, end: 0, prefix: "" };
  let fence = "";
  let tableHeader = "";
  let previous = "";

  function begin(next: Omit<Block, "end">): void {
    if (block.end > block.start || block.anchor) blocks.push(block);
    block = { ...next, end: next.start };
  }

  for (const { start, end } of linesOf(text)) {
    const line = text.slice(start, end);
    const anchor = isMarkdown && !fence ? ANCHOR.exec(line)?.[1] : undefined;
    const size = start - block.start;
    const startsParagraph = !fence && previous.trim() === "" && /^\S/.test(line);
    const closesFence = fence !== "" && line.trim().startsWith(fence) && /^[`~]+$/.test(line.trim());
    const isTableRule = TABLE_RULE.test(line);
    if (!line.startsWith("|")) tableHeader = "";

    if (anchor) {
      begin({ start: end, prefix: "", anchor });
    } else if (size >= (startsParagraph ? TARGET_SIZE : MAX_SIZE) && !closesFence && !isTableRule) {
      begin({ start, prefix: fence ? `${fence}\n` : tableHeader });
    }
    block.end = end;

    if (closesFence) fence = "";
    else if (isMarkdown && !fence) fence = FENCE.exec(line)?.[1] ?? "";
    if (isMarkdown && isTableRule && !tableHeader) tableHeader = previous + line;
    previous = line;
  }
  begin({ start: text.length, prefix: "" });
  return blocks;
}

function* linesOf(text: string): Generator<Span> {
  let lineEnd = 0;
  for (let start = 0; start < text.length;) {
    if (start === lineEnd) lineEnd = text.indexOf("\n", start) + 1 || text.length;
    const end = lineEnd - start > MAX_SIZE ? cutPoint(text, start) : lineEnd;
    yield { start, end };
    start = end;
  }
}

/** After a space if there is one, and never between the halves of a surrogate pair. */
function cutPoint(text: string, start: number): number {
  const afterSpace = text.slice(start, start + MAX_SIZE).lastIndexOf(" ") + 1;
  const end = start + (afterSpace || MAX_SIZE);
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}
