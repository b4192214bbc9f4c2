import type { PartitionRecord } from '@tailrace/records';
import type { Crop } from '../reading.js';
import type { CursorClaim } from './claims.js';
import type { Loop } from './loop.js';

/** Undefined where records stay as they are stored. */
export type Decoder<T> = ((record: PartitionRecord) => T) | undefined;

/** Records in order within each partition, and never none. */
export interface ConsumerBatch<T> extends Array<T> {
  /** Where the last record's partition goes on. At its end, that is the `expectedOffset` for a conditional append. */
  readonly nextOffset: number;
}

interface Batch<T> {
  readonly records: T[];
  /** Set when the batch stops short of a record that cannot be decoded. */
  readonly failure?: { readonly error: unknown; readonly claim: CursorClaim | undefined };
}

/** Without a group a batch counts as read once it is yielded. With one, once the application asks for the next. */
export async function* batchesOf<T>(
  open: () => Loop | undefined,
  decode: Decoder<T>,
  hasGroup: boolean,
): AsyncGenerator<ConsumerBatch<T>, void, undefined> {
  const loop = open();
  if (!loop) return;
  const { tap, handout } = loop;
  const accept = (crop: Crop): Batch<T> => {
    handout.load(crop, tap.claims);
    const batch = decode ? giveDecoded(loop, crop, decode) : giveStored<T>(loop, crop, hasGroup);
    const last = crop.spans.findLast(({ start }) => start < batch.records.length);
    // Not enumerable, so that a batch still equals a plain array of its records.
    if (last) Object.defineProperty(batch.records, 'nextOffset', { value: last.cursor.offset });
    return batch;
  };
  try {
    for (let batch = await tap.next(accept); batch; batch = await tap.next(accept)) {
      const { records, failure } = batch;
      if (!hasGroup) handout.finish();
      if (records.length > 0) yield records as ConsumerBatch<T>;
      handout.finish();
      // The record may have been sought past meanwhile, or its partition revoked.
      if (failure?.claim?.state === 'open') throw failure.error;
    }
  } finally {
    await loop.end();
  }
}

function giveStored<T>({ tap, handout }: Loop, { records }: Crop, hasGroup: boolean): Batch<T> {
  handout.giveBatch(records.length, tap.claims);
  // The application may do as it likes with its array, while a group's handout still needs the records.
  return { records: (hasGroup ? records.slice() : records) as T[] };
}

function giveDecoded<T>({ tap, handout }: Loop, crop: Crop, decode: NonNullable<Decoder<T>>): Batch<T> {
  const records: T[] = [];
  try {
    for (const record of crop.records) records.push(decode(record));
  } catch (error) {
    return { records, failure: { error, claim: handout.giveBatch(records.length, tap.claims) } };
  }
  handout.giveBatch(records.length, tap.claims);
  return { records };
}
