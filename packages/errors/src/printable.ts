/** Control characters other than the tab, line separators, and the marks that reorder text around them. */
export const UNPRINTABLE = /(?!\t)[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

/** One line that a terminal or a page shows and does not act on. The escapes are JSON's, so JSON keeps its meaning. */
export function printable(text: string): string {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
