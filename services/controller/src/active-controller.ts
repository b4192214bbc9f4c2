import { hasCode } from '@tailrace/errors';
import { randomId, sleep } from '@tailrace/platform';
import { CallScope } from '@tailrace/rpc';
import { BrokerManager } from './brokers/broker-manager.js';
import type { ControllerOptions } from './controller-options.js';
import type { ClusterState } from './metadata/cluster-state.js';
import { MetadataWriter } from './metadata/metadata-writer.js';
import { loadState } from './metadata/stored-records.js';
import type { Term } from './store/metadata-store.js';
import { TopicManager } from './topics/topic-manager.js';

const TICK_MS = 250;

/** Everything that a controller has only during a term. Nothing here outlives it: the next term loads afresh. */
export class ActiveController {
  readonly state: ClusterState;
  readonly brokers: BrokerManager;
  readonly topics: TopicManager;
  /** Closes when the term ends. */
  readonly calls = new CallScope();
  readonly #options: ControllerOptions;
  readonly #term: Term;

  private constructor(options: ControllerOptions, term: Term, state: ClusterState) {
    const writer = new MetadataWriter(term, state, (update) => this.brokers.publish(update));
    this.state = state;
    this.brokers = new BrokerManager(options, state, writer);
    this.topics = new TopicManager(options, state, writer, this.brokers);
    this.#options = options;
    this.#term = term;
    term.ended.addEventListener('abort', () => this.calls.close(term.ended.reason));
  }

  static async takeOver(options: ControllerOptions, term: Term): Promise<ActiveController> {
    const { clock, random } = options.platform;
    const pause = () => sleep(clock, 0, term.ended);
    const { state, repairs } = await loadState(await term.load(), randomId(random), pause);
    if (repairs.length > 0) await term.write(repairs, { essential: true });
    term.ended.throwIfAborted();
    return new ActiveController(options, term, state);
  }

  /** Rejects with the reason for the term's end. */
  async run(): Promise<never> {
    const { platform, logger } = this.#options;
    for (;;) {
      await sleep(platform.clock, TICK_MS, this.#term.ended);
      await this.brokers.tick(TICK_MS).catch((error) => {
        if (!hasCode(error, 'DISK_FULL')) throw error;
        logger.error(error.message);
      });
    }
  }
}
