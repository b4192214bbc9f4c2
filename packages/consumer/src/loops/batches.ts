import type { PartitionRecord } from '@tailrace/records';
import type { Crop } from '../reading.js';
import type { CursorClaim } from './claims.js';
import type { Loop } from './loop.js';

/** Undefined where records stay as they are stored. */
export type Decoder<T> = ((record: PartitionRecord) => T) | undefined;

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
): AsyncGenerator<T[], void, undefined> {
  const loop = open();
  if (!loop) return;
  const { tap, handout } = loop;
  const accept = (crop: Crop): Batch<T> => {
    handout.load(crop, tap.claims);
    if (decode) return giveDecoded(loop, crop, decode);
    handout.giveBatch(crop.records.length, tap.claims);
    // The application may do as it likes with its array, while a group's handout still needs the records.
    return { records: (hasGroup ? crop.records.slice() : crop.records) as T[] };
  };
  try {
    for (let batch = await tap.next(accept); batch; batch = await tap.next(accept)) {
      const { records, failure } = batch;
      if (!hasGroup) handout.finish();
      if (records.length > 0) yield records;
      handout.finish();
      // The record may have been sought past meanwhile, or its partition revoked.
      if (failure?.claim?.state === 'open') throw failure.error;
    }
  } finally {
    await loop.end();
  }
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
