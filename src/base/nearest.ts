import { distance } from "fastest-levenshtein";

/** The few candidates that `wanted` could be a slip for, best first. */
export function nearest(wanted: string, candidates: Iterable<string>): string[] {
  const typed = wanted.trim().toLowerCase();
  const tolerance = Math.max(1, Math.round(typed.length / 3));
  return [...new Set(candidates)]
    .map((name) => {
      const lower = name.toLowerCase();
      return { name, edits: typed.length > 2 && lower.includes(typed) ? 0.5 : distance(typed, lower) };
    })
    .filter(({ edits }) => edits <= tolerance)
    .sort((a, b) => a.edits - b.edits || a.name.length - b.name.length)
    .slice(0, 3)
    .map(({ name }) => name);
}

export function didYouMean(wanted: string, candidates: Iterable<string>): string {
  const names = nearest(wanted, candidates);
  return names.length > 0 ? ` Did you mean ${names.join(" or ")}?` : "";
}
