import { closest, distance } from 'fastest-levenshtein';

/** A sentence to end an error message with, starting with a space, or nothing when no known name is near. */
export function didYouMean(name: string, known: Iterable<string>): string {
  // A much longer name cannot be near, and skipping it keeps a huge one cheap to refuse.
  const candidates = [...known].filter((candidate) => name.length <= 2 * candidate.length);
  if (candidates.length === 0) return '';
  const nearest = closest(name, candidates);
  const near = 2 * distance(name, nearest) <= Math.max(name.length, nearest.length);
  return near ? ` Did you mean ${JSON.stringify(nearest)}?` : '';
}
