/** Relative addresses are left out too: they would point into Fred's own API. */
export function isSafeLink(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}
