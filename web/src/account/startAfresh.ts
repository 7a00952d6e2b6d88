/** Leaves nothing of the last user. Unlike emptying the cache, a new page also ends streams and queued uploads. */
export function startAfresh(address?: string): void {
  try {
    localStorage.clear();
    sessionStorage.clear();
  } catch {
    // A browser that blocks storage has kept nothing.
  }
  if (address) location.replace(address);
  else location.reload();
}
