const MAX_QUOTED_CHARACTERS = 256;

/** A user's text as it goes into a message: escaped, and cut short so that the message fits a gRPC trailer. */
export function quote(text: string): string {
  return JSON.stringify(
    text.length > MAX_QUOTED_CHARACTERS ? `${text.slice(0, MAX_QUOTED_CHARACTERS)}…` : text,
  );
}
