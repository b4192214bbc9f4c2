import { checkValue, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { PartitionRecord } from '@tailrace/records';
import type { Readers } from '../loops/readers.js';
import type { Source } from '../loops/tap.js';
import { checkDeadLetterTopic, DeadLetters } from './dead-letters.js';
import { Engine } from './engine.js';
import { type Handler, type RunOptions, runSettings } from './options.js';

/** A consumer's `run`. */
export class Runner<Input> {
  readonly #source: Source;
  readonly #readers: Readers;
  readonly #decode: (record: PartitionRecord) => Input;
  readonly #closing = new AbortController();

  constructor(source: Source, readers: Readers, decode: ((record: PartitionRecord) => Input) | undefined) {
    this.#source = source;
    this.#readers = readers;
    this.#decode = decode ?? ((record) => record as Input);
  }

  async run(handler: Handler<Input>, options: RunOptions): Promise<void> {
    checkValue('The handler of run', handler, is.function);
    const settings = runSettings(options);
    const { deadLetterTopic, untilEnd, signal } = settings;
    const { settings: consumer, router } = this.#source;
    const closing = this.#closing.signal;
    closing.throwIfAborted();
    signal?.throwIfAborted();
    if (deadLetterTopic !== undefined) {
      await checkDeadLetterTopic(deadLetterTopic, consumer, router, signal).catch((error: unknown) => {
        if (!closing.aborted) throw error;
      });
      if (closing.aborted) return;
    }

    const deadLetters =
      deadLetterTopic === undefined ? undefined : new DeadLetters(deadLetterTopic, consumer);
    const { platform, diagnostics } = consumer;
    const decode = this.#decode;
    const engine = new Engine({ settings, platform, diagnostics, closing, decode, handler, deadLetters });
    const feed = this.#readers.openFeed(engine, { untilEnd, signal });
    try {
      await engine.run(feed);
    } finally {
      await deadLetters?.close();
    }
  }

  /** To be called before the feed is drained. */
  beginClosing(): void {
    this.#closing.abort(new TailraceError('CLOSED', 'The client has been closed.'));
  }
}
