import { hasCode, messageOf } from '@tailrace/errors';
import { type Sample, samplesOf } from '@tailrace/metrics';
import { randomId, sleep } from '@tailrace/platform';
import { CallScope } from '@tailrace/rpc';
import { AccessManager } from './access/access-manager.js';
import { LeaderQueries } from './admin/leader-queries.js';
import { BrokerManager } from './brokers/broker-manager.js';
import type { ControllerOptions } from './controller-options.js';
import { Guard } from './guard/guard.js';
import type { ClusterState } from './metadata/cluster-state.js';
import { MetadataWriter } from './metadata/metadata-writer.js';
import { loadState } from './metadata/stored-records.js';
import { clusterSamples } from './metrics/cluster-samples.js';
import { GroupLags } from './metrics/group-lags.js';
import { MoveManager } from './moves/move-manager.js';
import { LeadershipManager } from './partitions/leadership-manager.js';
import { ForcedElections } from './recovery/forced-elections.js';
import { RecoveryManager } from './recovery/recovery-manager.js';
import type { Term } from './store/metadata-store.js';
import { TopicManager } from './topics/topic-manager.js';

const TICK_MS = 250;
const LEADER_RETURN_INTERVAL_MS = 1_000;

/** Everything that a controller has only during a term. Nothing here outlives it: the next term loads afresh. */
export class ActiveController {
  readonly options: ControllerOptions;
  readonly state: ClusterState;
  readonly brokers: BrokerManager;
  readonly leaderships: LeadershipManager;
  readonly forcedElections: ForcedElections;
  readonly recovery: RecoveryManager;
  readonly moves: MoveManager;
  readonly leaders: LeaderQueries;
  readonly topics: TopicManager;
  readonly access: AccessManager;
  readonly guard: Guard;
  /** Closes when the term ends. */
  readonly calls = new CallScope();
  readonly #term: Term;
  readonly #writer: MetadataWriter;
  readonly #lags: GroupLags;

  private constructor(options: ControllerOptions, term: Term, state: ClusterState) {
    const writer = new MetadataWriter(term, state, options.platform.clock, (update) => {
      this.brokers.publish(update);
      this.leaderships.observe(update);
      this.moves.observe(update);
    });
    this.state = state;
    this.leaderships = new LeadershipManager(options, state, writer);
    this.brokers = new BrokerManager(options, state, writer, this.leaderships.ends);
    this.forcedElections = new ForcedElections(options, state, writer, this.brokers, this.leaderships.ends);
    this.recovery = new RecoveryManager(options, state, writer, this.brokers.guard);
    this.moves = new MoveManager(options, state, writer);
    this.leaders = new LeaderQueries(options.platform, state);
    this.topics = new TopicManager(options, state, writer, this);
    this.access = new AccessManager(options, state.access, writer, this.brokers);
    this.guard = new Guard(options, state);
    this.options = options;
    this.#term = term;
    this.#writer = writer;
    this.#lags = new GroupLags(this, options.platform.clock);
    term.ended.addEventListener('abort', () => this.calls.close(term.ended.reason));
  }

  static async takeOver(options: ControllerOptions, term: Term): Promise<ActiveController> {
    const { clock, random } = options.platform;
    const pause = () => sleep(clock, 0, term.ended);
    const { state, repairs } = await loadState(await term.load(), randomId(random), pause);
    await term.write(repairs, { essential: true });
    term.ended.throwIfAborted();
    const active = new ActiveController(options, term, state);
    await active.access.ensureFirstUser(term.ended);
    return active;
  }

  /** Rejects with the reason for the term's end. */
  run(): Promise<never> {
    const { ended } = this.#term;
    return Promise.race([
      this.#repeat(0, () => this.brokers.fenceWhenLost(ended)),
      this.#repeat(0, () => this.leaderships.settleWhenNeeded(ended)),
      this.#repeat(0, () => this.moves.advanceWhenDue(ended)),
      this.#repeat(TICK_MS, () => this.brokers.tick(TICK_MS)),
      this.#repeat(LEADER_RETURN_INTERVAL_MS, () => this.leaderships.returnLeaderships()),
    ]);
  }

  async samples(): Promise<Sample[]> {
    return [
      ...(await this.#lags.samples()),
      ...clusterSamples(this.state),
      ...samplesOf({}, { tailrace_cluster_metadata_write_seconds: this.#writer.writes }),
    ];
  }

  /** Goes on trying while the store is full, or the cluster waits for recovery. */
  async #repeat(intervalMs: number, step: () => Promise<void>): Promise<never> {
    const { platform, logger } = this.options;
    for (;;) {
      await sleep(platform.clock, intervalMs, this.#term.ended);
      try {
        await step();
      } catch (error) {
        if (hasCode(error, 'DISK_FULL')) logger.error(messageOf(error));
        else if (!hasCode(error, 'NEEDS_RECOVERY')) throw error;
        await sleep(platform.clock, Math.max(0, TICK_MS - intervalMs), this.#term.ended);
      }
    }
  }
}
