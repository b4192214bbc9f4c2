import { Diagnostics } from '@tailrace/connection';
import { deferred, sleep } from '@tailrace/platform';
import { Simulation } from '@tailrace/platform/simulated';
import { Engine } from './engine.js';
import { runSettings } from './options.js';

/** Feeds partitions that are given as lists of keys, and commits as a member would. */
class FakeFeed {
  doubt = undefined;
  isEnded = false;
  #change = deferred();
  #turn = 0;

  constructor(worker, closing, partitions, portionSize) {
    Object.assign(this, { worker, closing, portionSize });
    this.logs = partitions.map((keys, partition) =>
      keys.map((key, offset) => ({
        topic: 't',
        partition,
        offset,
        timestamp: 0,
        key: key === null ? null : Buffer.from(key),
        value: null,
        headers: [],
      })),
    );
    this.claims = partitions.map((_, partition) => this.#claim(partition, 0));
  }

  /** What would be committed now. */
  get positions() {
    return this.claims.map((claim) => this.worker.firstUnfinished(claim)?.offset ?? claim.fedCount);
  }

  async next(accept) {
    for (;;) {
      const open = this.claims.filter((claim) => claim.fedCount < this.logs[claim.partition].length);
      if (this.closing.signal.aborted || this.isEnded) return false;
      if (open.length === 0 && !this.claims.some((claim) => claim.isRevoked)) {
        this.isOver = true;
        return false;
      }
      const ready = open.filter((claim) => !claim.isHeld && !claim.isRevoked);
      if (ready.length > 0) {
        const claim = ready[this.#turn++ % ready.length];
        const records = this.logs[claim.partition].slice(claim.fedCount, claim.fedCount + this.portionSize);
        claim.fedCount += records.length;
        accept({ claim, records });
        return true;
      }
      await this.#change.promise;
    }
  }

  doubtAt() {
    return this.doubt;
  }

  async end() {
    this.isEnded = true;
  }

  /** Takes a partition away, and gives it back from its committed offset. */
  async revoke(partition, drainMs) {
    const claim = this.claims[partition];
    if (claim.isRevoked) return;
    claim.isRevoked = true;
    await this.worker.release([claim], drainMs);
    this.claims[partition] = this.#claim(partition, this.positions[partition]);
    this.#wake();
  }

  close(drainMs) {
    this.closing.abort(new Error('closed'));
    this.#wake();
    return this.worker.release(this.claims, drainMs);
  }

  #claim(partition, fedCount) {
    const setHeld = (isHeld) => {
      claim.isHeld = isHeld;
      this.#wake();
    };
    const claim = { topic: 't', partition, fedCount, setHeld };
    return claim;
  }

  #wake() {
    this.#change.resolve();
    this.#change = deferred();
  }
}

/** An engine on simulated time. `start` gives a promise of the error that stops it, if any. */
export function rig(
  partitions,
  { seed = 1, portionSize = 10, send, decode = (record) => record, ...options } = {},
) {
  const simulation = new Simulation(seed);
  const { clock, random } = simulation;
  const closing = new AbortController();
  const letters = [];
  const events = [];
  const log = (fields) => events.push(fields);
  let handler = null;
  const engine = new Engine({
    settings: runSettings(options),
    platform: { clock, random },
    diagnostics: new Diagnostics('consumer', { debug: log, info: log, warn: log, error: log }),
    closing: closing.signal,
    decode,
    handler: (record, context) => handler(record, context),
    deadLetters: options.deadLetterTopic && {
      async send({ task: { record, attempts, lastError }, signal }) {
        await send?.(record, signal);
        letters.push({ partition: record.partition, offset: record.offset, attempts, lastError });
      },
    },
  });
  const feed = new FakeFeed(engine, closing, partitions, portionSize);
  const start = (given) => {
    handler = given;
    return engine.run(feed).catch((error) => error);
  };
  return {
    ...{ simulation, clock, random, engine, feed, letters, events, start },
    run: (given) => simulation.run(start(given), 3_600_000),
    wait: (delayMs, signal) => sleep(clock, delayMs, signal),
  };
}
