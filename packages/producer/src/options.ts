import {
  CLIENT_RULES,
  type ClientOptions,
  type ClientSettings,
  checkOptions,
  checkValue,
  clientSettings,
  is,
  MAX_DELAY_MS,
  type Rules,
  SERDES_RULE,
} from '@tailrace/connection';
import { type Acks, MAX_FRAME_BODY_BYTES, PRODUCE_OVERHEAD_BYTES } from '@tailrace/protocol';
import { COMPRESSIONS, type Compression, type Field, MAX_BATCH_BYTES } from '@tailrace/records';
import type { RecordSerdes } from '@tailrace/serde';

/** The key and value are the bytes that will be written. The buffers are valid only during the call. */
export interface PartitionerInput {
  readonly topic: string;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly partitionCount: number;
}

export type Partitioner = (record: PartitionerInput) => number;

export interface ProducerOptions<K = Field, V = Field> extends ClientOptions {
  /** Encodes keys and values, and gives records their types. A field that has none takes a string or bytes. */
  readonly serde?: RecordSerdes<K, V> | undefined;
  /** When a record counts as delivered: once committed, synced by the leader, or merely taken. Default: `'all'`. */
  readonly acks?: Acks | undefined;
  /** Skipped for a batch that is tiny or does not shrink. Default: `'lz4'`. */
  readonly compression?: Compression | undefined;
  /** How long a batch may wait to fill. `'auto'`, the default, waits only while earlier requests are in flight. */
  readonly lingerMs?: number | 'auto' | undefined;
  /** The size at which a batch is full, before compression. A larger record travels alone. Default: 256 KiB. */
  readonly batchBytes?: number | undefined;
  /** The largest request, and so also a limit on one record. Default: 8 MiB. */
  readonly maxRequestBytes?: number | undefined;
  /** Requests awaiting a reply on one connection. Order is kept at any number. Default: 5. */
  readonly maxInFlight?: number | undefined;
  /** Reused memory for undelivered records, taken as needed. `ready()` waits while it is full. Default: 64 MiB. */
  readonly bufferBytes?: number | undefined;
  /** Further memory for records sent while the buffer is full. Past it, sends fail. Default: 256 MiB. */
  readonly overflowBytes?: number | undefined;
  /** How long to keep trying a record. Default: 2 minutes. */
  readonly deliveryTimeoutMs?: number | undefined;
  /** Whether a send creates a missing topic, where the cluster allows that. Default: true. */
  readonly createTopics?: boolean | undefined;
  /** Whether records carry the active OpenTelemetry context, if the application uses that. Default: true. */
  readonly traceContext?: boolean | undefined;
  /** Chooses the partition of each record that names none. */
  readonly partitioner?: Partitioner | undefined;
  /** Makes a producer that writes in transactions. It takes over from any other that has this id. */
  readonly transactionalId?: string | undefined;
  /** A transaction is aborted this long after its first write. Default: 1 minute. At most 15 minutes. */
  readonly transactionTimeoutMs?: number | undefined;
}

const KIB = 1024;
const MIB = 1024 * KIB;
const MAX_TRANSACTIONAL_ID_BYTES = 255;
const MAX_TRANSACTION_TIMEOUT_MS = 15 * 60_000;

const RULES: Rules<ProducerOptions> = {
  ...CLIENT_RULES,
  serde: SERDES_RULE,
  acks: is.oneOf('all', 'leader', 'none'),
  compression: is.oneOf(...COMPRESSIONS),
  lingerMs: is.either(is.oneOf('auto'), is.integer(0, MAX_DELAY_MS)),
  batchBytes: is.integer(1, MAX_BATCH_BYTES),
  maxRequestBytes: is.integer(KIB, MAX_FRAME_BODY_BYTES),
  maxInFlight: is.integer(1, 1024),
  bufferBytes: is.integer(KIB),
  overflowBytes: is.integer(0),
  deliveryTimeoutMs: is.integer(1, MAX_DELAY_MS),
  createTopics: is.boolean,
  traceContext: is.boolean,
  partitioner: is.function,
  transactionalId: {
    expected: `a string of 1 to ${MAX_TRANSACTIONAL_ID_BYTES} bytes`,
    accepts: (value) =>
      is.text.accepts(value) && Buffer.byteLength(value as string) <= MAX_TRANSACTIONAL_ID_BYTES,
  },
  transactionTimeoutMs: is.integer(1, MAX_TRANSACTION_TIMEOUT_MS),
};

export interface ProducerSettings extends ClientSettings {
  readonly acks: Acks;
  readonly compression: Compression;
  readonly lingerMs: number | 'auto';
  readonly batchBytes: number;
  readonly maxRequestBytes: number;
  /** What that leaves for a request's entries. */
  readonly requestRoomBytes: number;
  readonly maxInFlight: number;
  readonly bufferBytes: number;
  readonly overflowBytes: number;
  readonly deliveryTimeoutMs: number;
  readonly createTopics: boolean;
  readonly traceContext: boolean;
  readonly partitioner: Partitioner | undefined;
  readonly transactionalId: string | undefined;
  readonly transactionTimeoutMs: number;
  /** False on a platform that was handed in, whose clock cannot wait for real threads. */
  readonly hasThreads: boolean;
}

export function producerSettings(options: ProducerOptions<unknown, unknown>): ProducerSettings {
  checkOptions('Producer', options, RULES);
  const { lingerMs = 'auto', deliveryTimeoutMs = 120_000, acks = 'all', maxRequestBytes = 8 * MIB } = options;
  const { transactionalId, transactionTimeoutMs } = options;
  if (lingerMs !== 'auto') {
    const expected = `less than deliveryTimeoutMs, which is ${deliveryTimeoutMs}`;
    checkValue('The Producer option lingerMs', lingerMs, {
      ...is.integer(0, deliveryTimeoutMs - 1),
      expected,
    });
  }
  if (transactionalId !== undefined) {
    checkValue('With a transactionalId, the Producer option acks', acks, is.oneOf('all'));
  } else if (transactionTimeoutMs !== undefined) {
    checkValue('With transactionTimeoutMs, the Producer option transactionalId', transactionalId, is.text);
  }
  return {
    ...clientSettings(options, 'producer'),
    acks,
    compression: options.compression ?? 'lz4',
    lingerMs,
    batchBytes: options.batchBytes ?? 256 * KIB,
    maxRequestBytes,
    requestRoomBytes: maxRequestBytes - PRODUCE_OVERHEAD_BYTES - Buffer.byteLength(transactionalId ?? ''),
    maxInFlight: options.maxInFlight ?? 5,
    bufferBytes: options.bufferBytes ?? 64 * MIB,
    overflowBytes: options.overflowBytes ?? 256 * MIB,
    deliveryTimeoutMs,
    createTopics: options.createTopics ?? true,
    traceContext: options.traceContext ?? true,
    partitioner: options.partitioner,
    transactionalId,
    transactionTimeoutMs: transactionTimeoutMs ?? 60_000,
    hasThreads: options.platform === undefined,
  };
}

export interface WaitOptions {
  /** Ends the wait with the signal's reason. Records that were already accepted are still sent. */
  readonly signal?: AbortSignal | undefined;
}

export interface SendManyOptions extends WaitOptions {
  /** For the records that name none. */
  readonly partition?: number | undefined;
  /** The records are written together, in one partition, and only if the first would get this offset. */
  readonly expectedOffset?: number | undefined;
}

export interface TransactionOptions {
  /** Aborts the transaction with the signal's reason. Once the commit has been asked for, it gives `COMMIT_UNKNOWN`. */
  readonly signal?: AbortSignal | undefined;
  /**
   * What an earlier call of this producer's `transaction` returned. The body then runs while that one is still
   * committing. Its records wait, and it is aborted unless that one commits.
   */
  readonly after?: Promise<unknown> | undefined;
}

export interface ProducerStreamOptions {
  /** Where every record goes, whatever topic it names. Without it, each must name one. */
  readonly topic?: string | undefined;
  /** Destroys the stream. Records that were already accepted are still sent. */
  readonly signal?: AbortSignal | undefined;
}

const SEND_MANY_RULES: Rules<SendManyOptions> = {
  signal: is.signal,
  partition: is.integer(0),
  expectedOffset: is.integer(0),
};

/** Throws if their signal has already aborted. */
export function checkSendManyOptions(options: SendManyOptions | undefined): SendManyOptions {
  if (options === undefined) return {};
  checkOptions('sendMany', options, SEND_MANY_RULES);
  options.signal?.throwIfAborted();
  return options;
}

/** The checked signal of a call's options. Throws if it has already aborted. */
export function signalOf(method: string, options: WaitOptions | undefined): AbortSignal | undefined {
  if (options === undefined) return undefined;
  checkOptions(method, options, { signal: is.signal });
  options.signal?.throwIfAborted();
  return options.signal;
}
