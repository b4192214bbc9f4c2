import { useLocationProperty } from 'wouter/use-browser-location';

/** The address as it is. wouter's own hooks decode it once too often for text that holds a `%`. */
export function useAddress(): URL {
  return new URL(useLocationProperty(() => location.href));
}

/** A query with these fields, less the empty ones. */
export function queryOf(fields: Readonly<Record<string, string>>): string {
  const query = new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== ''));
  return query.size > 0 ? `?${query}` : '';
}
