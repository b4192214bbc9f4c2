import { checkOptions, is, MAX_DELAY_MS, type Rules, SERDES_RULE } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { Field, TopicRecord } from '@tailrace/producer';
import type { RecordSerdes } from '@tailrace/serde';

export interface HandlerContext {
  /** Aborts at the deadline, and when a close or a revocation has stopped waiting for the handler. */
  readonly signal: AbortSignal;
  /** 1 the first time. */
  readonly attempt: number;
}

/** The record is finished once this returns, or the promise that it returns resolves. */
export type Handler<Input> = (record: Input, context: HandlerContext) => unknown;

export interface ExactlyOnceContext<K = Field, V = Field> extends HandlerContext {
  /** Copies the record now. It is written if this attempt succeeds, in the transaction that commits the input. */
  readonly send: (record: Omit<TopicRecord<K, V>, 'expectedOffset'>) => void;
}

export type ExactlyOnceHandler<Input, K = Field, V = Field> = (
  record: Input,
  context: ExactlyOnceContext<K, V>,
) => unknown;

export interface ExactlyOnceOptions<K = Field, V = Field> extends Omit<RunOptions, 'exactlyOnce'> {
  /** Gives the handler `send`, and writes its output and dead letters together with the group's offsets. */
  readonly exactlyOnce: true;
  /** Encodes what is sent, and gives it its types. A field that has none takes a string or bytes. */
  readonly outputSerde?: RecordSerdes<K, V> | undefined;
}

export interface RunOptions {
  /** See `ExactlyOnceOptions`. */
  readonly exactlyOnce?: false | undefined;
  /** Handlers at once. With the default of 1 each partition is handled in order; with more, each key. */
  readonly concurrency?: number | undefined;
  /** Attempts after the first, or `Infinity`. Default: 5. */
  readonly retries?: number | undefined;
  /** The longest wait before the first retry. It doubles for each further one. Default: 200. */
  readonly backoffMs?: number | undefined;
  /** Where the doubling ends. Default: 30 seconds. */
  readonly maxBackoffMs?: number | undefined;
  /** The deadline of one attempt. Default: 5 minutes. */
  readonly handlerTimeoutMs?: number | undefined;
  /** How long a handler may go on after its signal has aborted. Default: `handlerTimeoutMs`, kept within 5 to 60 s. */
  readonly abortGraceMs?: number | undefined;
  /** Takes the records that keep failing. Without it, such a record stops `run`. */
  readonly deadLetterTopic?: string | undefined;
  /** One more dead letter than this in a row is taken for an outage, and stops `run`. Default: 100. */
  readonly maxDeadLettersInARow?: number | undefined;
  /** Memory for records from each partition's first unfinished one on, and for their output. Default: 64 MiB. */
  readonly bufferBytes?: number | undefined;
  /** Resolves once all is handled up to the ends that the partitions have at the start. */
  readonly untilEnd?: boolean | undefined;
  /** Aborts the running handlers, and fails `run` with its reason. */
  readonly signal?: AbortSignal | undefined;
}

const countOrInfinity = (min: number) => is.either(is.integer(min), is.oneOf(Infinity));

export type AnyRunOptions = Omit<ExactlyOnceOptions<unknown, unknown>, 'exactlyOnce'> & {
  readonly exactlyOnce?: boolean | undefined;
};

const RULES: Rules<AnyRunOptions> = {
  exactlyOnce: is.boolean,
  outputSerde: SERDES_RULE,
  concurrency: is.integer(1, 100_000),
  retries: countOrInfinity(0),
  backoffMs: is.integer(1, MAX_DELAY_MS),
  maxBackoffMs: is.integer(1, MAX_DELAY_MS),
  handlerTimeoutMs: is.integer(1, MAX_DELAY_MS),
  abortGraceMs: is.integer(0, MAX_DELAY_MS),
  deadLetterTopic: is.text,
  maxDeadLettersInARow: countOrInfinity(1),
  bufferBytes: is.integer(1024),
  untilEnd: is.boolean,
  signal: is.signal,
};

export type RunSettings = Readonly<ReturnType<typeof runSettings>>;

export function runSettings(options: AnyRunOptions) {
  checkOptions('run', options, RULES);
  const { backoffMs = 200, handlerTimeoutMs = 300_000, exactlyOnce = false, outputSerde } = options;
  if (outputSerde && !exactlyOnce) throw needsExactlyOnce('The run option outputSerde');
  return {
    exactlyOnce,
    outputSerde,
    concurrency: options.concurrency ?? 1,
    retries: options.retries ?? 5,
    backoffMs,
    maxBackoffMs: options.maxBackoffMs ?? Math.max(backoffMs, 30_000),
    handlerTimeoutMs,
    abortGraceMs: options.abortGraceMs ?? Math.min(Math.max(handlerTimeoutMs, 5000), 60_000),
    deadLetterTopic: options.deadLetterTopic,
    maxDeadLettersInARow: options.maxDeadLettersInARow ?? 100,
    bufferBytes: options.bufferBytes ?? 64 * 1024 * 1024,
    untilEnd: options.untilEnd ?? false,
    signal: options.signal,
  };
}

export function needsExactlyOnce(what: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', `${what} needs the run option exactlyOnce: true.`);
}
