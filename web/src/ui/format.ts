const SIZE_UNITS = ["B", "kB", "MB", "GB"];

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), SIZE_UNITS.length - 1);
  const amount = bytes / 1000 ** power;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${SIZE_UNITS[power]}`;
}

/** Joins the facts that are known. */
export function joinFacts(...facts: (string | false | null | undefined)[]): string {
  return facts.filter(Boolean).join(" · ");
}
