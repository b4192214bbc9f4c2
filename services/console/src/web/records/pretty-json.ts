const TOKEN = /"[^"\\]*(?:\\.?[^"\\]*)*"?|[{}[\],:]|[^ \t\r\n{}[\],:"]+/gs;
/** Or the output would grow with the square of the input. */
const MAX_INDENT_DEPTH = 24;

export interface JsonToken {
  readonly kind: 'name' | 'string' | 'literal' | 'layout';
  readonly text: string;
}

/**
 * Indents JSON without parsing its values, so numbers keep every digit, and repeated names and escapes stay. It also
 * takes JSON whose end has been cut off.
 */
export function prettyJson(json: string): JsonToken[] {
  const words = json.match(TOKEN) ?? [];
  const opens = (word?: string) => word === '{' || word === '[';
  const closes = (word?: string) => word === '}' || word === ']';
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.max(0, Math.min(depth, MAX_INDENT_DEPTH)))}`;
  return words.map((word, index): JsonToken => {
    const next = words[index + 1];
    if (opens(word)) {
      depth++;
      return { kind: 'layout', text: closes(next) ? word : word + newLine() };
    }
    if (closes(word)) {
      depth--;
      return { kind: 'layout', text: opens(words[index - 1]) ? word : newLine() + word };
    }
    if (word === ',') return { kind: 'layout', text: word + newLine() };
    if (word === ':') return { kind: 'layout', text: ': ' };
    if (!word.startsWith('"')) return { kind: 'literal', text: word };
    return { kind: next === ':' ? 'name' : 'string', text: word };
  });
}
