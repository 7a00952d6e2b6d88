import type { Source } from "../api/types";

const CITATION = /\[(\d+(?:\s*,\s*\d+)*)\]/g;

const CODE = /(`+)[^`]+\1/g;

/** Cuts text into plain pieces and source numbers. A number that names no source stays text. */
export function splitCitations(text: string, sourceCount: number): (string | number)[] {
  const isKnown = (number: number) => number >= 1 && number <= sourceCount;
  // With one capture group, the odd pieces are the insides of the brackets.
  const pieces = text.split(CITATION).flatMap((piece, index) => {
    if (index % 2 === 0) return [piece];
    const numbers = piece.split(",").map(Number);
    if (!numbers.some(isKnown)) return [`[${piece}]`];
    return numbers.map((number) => (isKnown(number) ? number : `[${number}]`));
  });
  return pieces.filter((piece) => piece !== "");
}

export function citedNumbers(answer: string, sourceCount: number): number[] {
  const prose = answer.replaceAll(CODE, "");
  const numbers = splitCitations(prose, sourceCount).filter((piece) => typeof piece === "number");
  return [...new Set(numbers)].sort((a, b) => a - b);
}

export function sourceName(source: Source): string {
  return source.file_name || source.title || "Deleted document";
}

export function sourcePlace({ page, slide_id }: Source): string | null {
  if (slide_id != null) return `slide ${slide_id}`;
  return page == null ? null : `page ${page}`;
}
