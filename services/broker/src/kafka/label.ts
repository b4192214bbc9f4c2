import { MAX_CLIENT_ID_BYTES } from '@tailrace/rpc';

/** A client's id or rack. Kafka takes any length, and a label is no reason to refuse a client, so a long one is cut. */
export function labelOf(text: string): string {
  if (Buffer.byteLength(text) <= MAX_CLIENT_ID_BYTES) return text;
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(MAX_CLIENT_ID_BYTES));
  return text.slice(0, read);
}
