/** A meta entry's field as text. In a file that was edited it may be anything, and `String` throws on some objects. */
export function shown(field: unknown): string {
  return typeof field === "object" && field !== null ? "?" : String(field);
}
