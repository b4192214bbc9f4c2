import type { ConsumerRecord } from '@tailrace/consumer';
import { printable } from '@tailrace/errors';
import { formatJsonRecord } from './json-record.js';
import { NEWLINE } from './split-lines.js';

export interface PrintFormat {
  keySeparator?: string | undefined;
  json?: boolean | undefined;
}

/** Turns records into output, a line each. What it returns is valid until the next call. */
export type RecordPrinter = (records: readonly ConsumerRecord[]) => Buffer;

/** A file or a pipe gets the bytes as they are. A terminal gets text that it cannot take for commands. */
export function recordPrinter({ json, keySeparator }: PrintFormat, toTerminal: boolean): RecordPrinter {
  if (!json && !toTerminal)
    return bytePrinter(keySeparator === undefined ? undefined : Buffer.from(keySeparator));

  const asText = ({ key, value }: ConsumerRecord) =>
    keySeparator === undefined ? `${value ?? ''}` : `${key ?? ''}${keySeparator}${value ?? ''}`;
  const format = json ? formatJsonRecord : asText;
  return (records) => {
    const lines = records.map(format);
    return Buffer.from(`${(toTerminal ? lines.map(printable) : lines).join('\n')}\n`);
  };
}

function bytePrinter(separator: Buffer | undefined): RecordPrinter {
  let output = Buffer.alloc(0);
  let position = 0;
  const put = (bytes: Buffer | null) => {
    if (!bytes) return;
    output.set(bytes, position);
    position += bytes.length;
  };

  return (records) => {
    let sizeBytes = 0;
    for (const { key, value } of records) {
      sizeBytes += (separator ? (key?.length ?? 0) + separator.length : 0) + (value?.length ?? 0) + 1;
    }
    if (sizeBytes > output.length) output = Buffer.allocUnsafe(2 * sizeBytes);

    position = 0;
    for (const { key, value } of records) {
      if (separator) {
        put(key);
        put(separator);
      }
      put(value);
      output[position++] = NEWLINE;
    }
    return output.subarray(0, position);
  };
}
