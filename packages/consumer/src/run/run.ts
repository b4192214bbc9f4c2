import { checkValue, is } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { PartitionRecord } from '@tailrace/records';
import { LAST_FLUSH_MS } from '../group/member.js';
import { needsGroup } from '../group/options.js';
import type { Readers } from '../loops/readers.js';
import type { Source } from '../loops/tap.js';
import { waitAtMost } from '../wait-at-most.js';
import { checkDeadLetterTopic, DeadLetters, type LetterWriter } from './dead-letters.js';
import { Engine } from './engine.js';
import type { Job } from './job.js';
import { type AnyRunOptions, type RunSettings, runSettings } from './options.js';
import { Outbox } from './outbox.js';
import { Outputs } from './outputs.js';
import { abandon, ownProducer } from './own-producer.js';
import { Transactions } from './transactions.js';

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

  async run(handler: Job<Input>['handler'], options: AnyRunOptions): Promise<void> {
    checkValue('The handler of run', handler, is.function);
    const settings = runSettings(options);
    const { deadLetterTopic, signal } = settings;
    const { settings: consumer, router, group } = this.#source;
    if (settings.exactlyOnce && !group) throw needsGroup('The run option exactlyOnce');
    const closing = this.#closing.signal;
    closing.throwIfAborted();
    signal?.throwIfAborted();
    if (deadLetterTopic !== undefined) {
      await checkDeadLetterTopic(deadLetterTopic, consumer, router, signal).catch((error: unknown) => {
        if (!closing.aborted) throw error;
      });
      if (closing.aborted) return;
    }

    await (group && settings.exactlyOnce
      ? this.#runExactlyOnce(handler, settings, group.settings.name)
      : this.#runAtLeastOnce(handler, settings));
  }

  /** To be called before the feed is drained. */
  beginClosing(): void {
    this.#closing.abort(new TailraceError('CLOSED', 'The client has been closed.'));
  }

  async #runAtLeastOnce(handler: Job<Input>['handler'], settings: RunSettings): Promise<void> {
    const openFeed = this.#readers.prepareFeed(settings);
    const producer = settings.deadLetterTopic === undefined ? undefined : ownProducer(this.#source.settings);
    const job = this.#jobOf(handler, settings, async (letter, { signal }) =>
      producer?.send(letter, { signal }),
    );
    const engine = new Engine({ ...job, outputs: undefined, outbox: undefined });
    try {
      await engine.run(openFeed(engine));
    } finally {
      if (producer) await abandon(producer);
    }
  }

  async #runExactlyOnce(handler: Job<Input>['handler'], settings: RunSettings, group: string): Promise<void> {
    const { settings: consumer, router } = this.#source;
    const { clock } = consumer.platform;
    const closing = this.#closing.signal;
    const openFeed = this.#readers.prepareFeed(settings);
    const outputs = new Outputs(router, consumer.retryTimeoutMs);
    const job = this.#jobOf(handler, settings, async (letter, sending) => {
      const output = [outputs.capture(sending.task.lane, letter)];
      for (let lookUp = outputs.check(output, sending); lookUp; lookUp = outputs.check(output, sending))
        await lookUp;
      sending.output = output;
    });
    const courier = new Transactions(consumer, group);
    const commit = () => this.#readers.tap?.claims.commit();
    let outbox: Outbox | undefined;
    try {
      // Under `untilEnd`, a rewind can come after the feed has reached its end.
      do {
        outbox = new Outbox(clock, settings.bufferBytes, courier, commit);
        const engine = new Engine({ ...job, outputs, outbox });
        await engine.run(openFeed(engine));
      } while (!outbox.isDelivered && !closing.aborted);
    } finally {
      // A feed that ends for a close leaves it to the member to wait for the last commit.
      if (outbox && closing.aborted) await waitAtMost(clock, LAST_FLUSH_MS, outbox.emptied());
      await courier.close();
    }
  }

  #jobOf(
    handler: Job<Input>['handler'],
    settings: RunSettings,
    writeLetter: LetterWriter,
  ): Omit<Job<Input>, 'outputs' | 'outbox'> {
    const { platform, diagnostics, group } = this.#source.settings;
    const topic = settings.deadLetterTopic;
    const deadLetters = topic === undefined ? undefined : new DeadLetters(topic, group?.name, writeLetter);
    const closing = this.#closing.signal;
    return { settings, platform, diagnostics, closing, decode: this.#decode, handler, deadLetters };
  }
}
