import type { ConsumerRecord } from '@tailrace/consumer';
import { z } from 'zod';

export const filterSchema = z.object({
  text: z.string().min(1).max(1000),
  part: z.enum(['any', 'key', 'value', 'header']),
});

/** Looks for the text in either case. A header reads as `name=value`. */
export function matcherOf({ text, part }: z.infer<typeof filterSchema>): (record: ConsumerRecord) => boolean {
  const wanted = text.toLowerCase();
  const has = (field: Buffer | string | null) => field?.toString().toLowerCase().includes(wanted) ?? false;
  const matchers = {
    key: ({ key }: ConsumerRecord) => has(key),
    value: ({ value }: ConsumerRecord) => has(value),
    header: ({ headers }: ConsumerRecord) => headers.some(({ key, value }) => has(`${key}=${value ?? ''}`)),
  };
  if (part !== 'any') return matchers[part];
  return (record) => matchers.key(record) || matchers.value(record) || matchers.header(record);
}
