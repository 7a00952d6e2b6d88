// From the span that the server cites to the characters on the screen.

/** Offsets in UTF-16 code units, as JavaScript strings count them. */
export interface Span {
  start: number;
  end: number;
}

const ENTITY = /&#?\w+;/y;

/** Finds a cited span, whose offsets count code points. Null if the text there is no longer the text cited. */
export function locate(text: string, cited: Span & { text: string }): Span | null {
  let start = 0;
  for (let count = 0; count < cited.start && start < text.length; count++) {
    start += (text.codePointAt(start) ?? 0) > 0xffff ? 2 : 1;
  }
  return text.startsWith(cited.text, start) ? { start, end: start + cited.text.length } : null;
}

export function shift({ start, end }: Span, by: number): Span {
  return { start: start + by, end: end + by };
}

export function overlaps(a: Span, b: Span): boolean {
  return a.start < b.end && b.start < a.end;
}

/**
 * Where `offset` in a piece of Markdown falls in the text that the piece displays. The two differ by escapes,
 * entities, backticks and the marks that open a quoted or indented line.
 */
export function displayedOffset(source: string, displayed: string, offset: number): number {
  if (offset >= source.length) return displayed.length;
  const verbatimAt = source.indexOf(displayed);
  if (verbatimAt >= 0) return Math.min(Math.max(offset - verbatimAt, 0), displayed.length);

  let shown = 0;
  for (let read = 0; read < offset;) {
    ENTITY.lastIndex = read;
    const entity = ENTITY.exec(source)?.[0];
    const isDecoded =
      entity !== undefined && !displayed.startsWith(entity, shown) && source[read - 1] !== "\\";
    if (isDecoded || source[read] === displayed[shown]) shown++;
    read += isDecoded ? entity.length : 1;
  }
  return shown;
}
