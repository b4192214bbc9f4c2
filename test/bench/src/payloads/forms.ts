import { type RecordSerdes, serdes } from '@tailrace/serde';
import type { PayloadRecord } from './payload-file.js';

/** What an application gives its producer and gets from its consumer. kafka/Form.java has the same. */
export type Form = 'bytes' | 'string' | 'json';

export const SERDES: Readonly<Record<Form, RecordSerdes<unknown, unknown> | undefined>> = {
  bytes: undefined,
  string: { key: serdes.string, value: serdes.string },
  json: { key: serdes.string, value: serdes.json() },
};

export interface FormedRecord {
  readonly key: unknown;
  readonly value: unknown;
  readonly headers?: readonly { readonly key: string; readonly value: Buffer | null }[];
}

export function inForm(form: Form, payload: readonly PayloadRecord[]): readonly FormedRecord[] {
  const serde = SERDES[form];
  if (!serde) return payload;
  return payload.map((record) => ({
    ...record,
    key: serde.key?.decode(record.key),
    value: serde.value?.decode(record.value),
  }));
}
