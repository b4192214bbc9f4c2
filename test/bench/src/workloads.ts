import type { Compression } from './drivers/commands.js';
import type { Form } from './payloads/forms.js';
import { jsonRecords, randomRecords } from './payloads/generate.js';
import type { PayloadRecord } from './payloads/payload-file.js';

export interface Workload {
  readonly name: string;
  /** Each holds a replica of every partition. */
  readonly brokers: number;
  readonly partitions: number;
  readonly compression: Compression;
  /** Bytes unless it says otherwise. */
  readonly form?: Form;
  readonly overTls?: boolean;
  readonly payload: () => PayloadRecord[];
}

export const SMALL: Workload = {
  name: 'small',
  brokers: 1,
  partitions: 16,
  compression: 'none',
  payload: () => randomRecords(65_536, 100),
};

/** For producers so slow that one pass over a larger payload would take minutes. */
export const FEW_SMALL: Workload = { ...SMALL, name: 'few', payload: () => randomRecords(512, 100) };

export const LARGE: Workload = { ...SMALL, name: 'large', payload: () => randomRecords(16_384, 1024) };

export const JSON_LZ4: Workload = {
  ...SMALL,
  name: 'json',
  compression: 'lz4',
  payload: () => jsonRecords(65_536),
};

export const ONE_PARTITION: Workload = { ...SMALL, name: 'single', partitions: 1 };

export const WIDE: Workload = { ...SMALL, name: 'wide', partitions: 2000 };

export const REPLICATED: Workload = { ...SMALL, name: 'replicated', brokers: 3 };

export const WIDE_REPLICATED: Workload = { ...WIDE, name: 'wide-replicated', brokers: 3 };

export const FIRST_RECORD: Workload = {
  ...SMALL,
  name: 'first',
  partitions: 1,
  payload: () => randomRecords(1, 100),
};
