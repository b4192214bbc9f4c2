import type { Excerpt } from '../../server/records/views.js';

const HEX_LINE_BYTES = 16;
/** Valid UTF-8 with more control characters than this share is most likely a number or a message in a binary format. */
const MAX_CONTROL_SHARE = 0.2;
const CONTROLS = /[^\P{Cc}\t\n\r]/gu;

export type Format = 'json' | 'text' | 'hex';

export interface Contents {
  readonly bytes: Uint8Array;
  /** With U+FFFD for what is not UTF-8. */
  readonly text: string;
  readonly isCut: boolean;
  /** What it looks like. */
  readonly format: Format;
}

export function contentsOf({ base64, sizeBytes }: Excerpt): Contents {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const isCut = bytes.length < sizeBytes;
  // As a stream, a character that the cut has split is left out.
  const decode = (fatal: boolean) =>
    new TextDecoder('utf-8', { fatal, ignoreBOM: true }).decode(bytes, { stream: isCut });
  const text = decode(false);
  const isText =
    succeeds(() => decode(true)) && (text.match(CONTROLS)?.length ?? 0) <= text.length * MAX_CONTROL_SHARE;
  if (!isText) return { bytes, text, isCut, format: 'hex' };
  const isJson = isCut
    ? /^\s*(\[\s*)*(\{\s*"|\[\s*["\d-])/.test(text)
    : /^\s*[[{]/.test(text) && succeeds(() => JSON.parse(text));
  return { bytes, text, isCut, format: isJson ? 'json' : 'text' };
}

function succeeds(attempt: () => unknown): boolean {
  try {
    attempt();
    return true;
  } catch {
    return false;
  }
}

export function hexOf(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(' ');
}

/** Lines of a position, 16 bytes, and those of them that are plain ASCII. */
export function hexDump(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let position = 0; position < bytes.length; position += HEX_LINE_BYTES) {
    const line = bytes.subarray(position, position + HEX_LINE_BYTES);
    const ascii = String.fromCharCode(...line).replace(/[^ -~]/g, '.');
    lines.push(
      `${position.toString(16).padStart(8, '0')}  ${hexOf(line).padEnd(3 * HEX_LINE_BYTES)} ${ascii}`,
    );
  }
  return lines.join('\n');
}

/** What was typed, as base64. JSON is checked, and then sent as it stands so that no digit is lost. */
export function encodeTyped(subject: string, text: string, format: Format): string {
  if (format === 'json') {
    try {
      JSON.parse(text);
    } catch (error) {
      throw new Error(`${subject} is not JSON. ${(error as Error).message}.`);
    }
  }
  const bytes = format === 'hex' ? parseHex(subject, text) : new TextEncoder().encode(text);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

function parseHex(subject: string, text: string): Uint8Array {
  const digits = text.replace(/\s/g, '');
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits))
    throw new Error(`${subject} must be pairs of hex digits, such as 00 ff 1a.`);
  return Uint8Array.from(digits.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
}
