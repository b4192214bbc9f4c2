import { z } from 'zod';

/** For each partition that a page covers, in order, a place between records. Null where its leader was away. */
export type Bookmark = readonly (number | null)[];

/** Short, since it goes in the page's address even for 10,000 partitions. */
export function formatBookmark(bookmark: Bookmark): string {
  return bookmark.map((offset) => offset?.toString(36) ?? '').join('.');
}

export const bookmarkSchema = z
  .string()
  .regex(/^[0-9a-z.]*$/, 'This is not a place in a topic')
  .transform((text): Bookmark => text.split('.').map((part) => (part ? Number.parseInt(part, 36) : null)));

/** All that a partition which was added since holds lies after the bookmark. */
export function placeIn(bookmark: Bookmark | undefined, index: number): number | null {
  return bookmark && index >= bookmark.length ? 0 : (bookmark?.[index] ?? null);
}
