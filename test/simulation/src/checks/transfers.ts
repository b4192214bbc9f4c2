import {
  BALANCES,
  BANK_TOPICS,
  Bank,
  type BankEvent,
  Clerk,
  type DriverOptions,
  Teller,
  type TransferCounts,
} from '@tailrace/checker';
import { TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import type { Cluster } from '../cluster/cluster.js';
import { createTopic } from '../cluster/operator.js';
import type { BankPlan } from '../plan.js';
import { compactedConfig, shrinkSegments } from './compacted-topic.js';

/** Faults stall most transactions, so the bank first works without any but its own. */
const CALM_MS = 2000;

/** A bank with its tellers, clerks, topics and checks. */
export class Transfers {
  readonly #cluster: Cluster;
  readonly #bank: Bank;
  readonly #staff: (Teller | Clerk)[];

  /** Resolves once the bank is at work, and its coordinators' topic is set to be compacted within a run. */
  static async start(cluster: Cluster, plan: BankPlan, clients: DriverOptions): Promise<Transfers> {
    const { world } = cluster;
    for (const { topic, partitions } of BANK_TOPICS) {
      const config: Record<string, string> =
        topic === BALANCES.topic
          ? { 'cleanup.policy': 'compact', ...compactedConfig(world) }
          : { 'segment.bytes': String(world.plan.segmentBytes) };
      await createTopic(cluster, topic, partitions, config);
    }
    const transfers = new Transfers(cluster, plan, clients);
    await shrinkSegments(cluster, TRANSACTIONS_TOPIC);
    await world.sleep(CALM_MS);
    return transfers;
  }

  private constructor(cluster: Cluster, plan: BankPlan, clients: DriverOptions) {
    this.#cluster = cluster;
    this.#bank = new Bank(clients);
    const options = { ...clients, ...plan, report: this.#report };
    this.#staff = [1, 2].flatMap((number) => [
      new Teller({ ...options, name: `teller-${number}` }),
      new Clerk({ ...options, name: `clerk-${number}` }),
    ]);
    for (const { failure } of [this.#bank, ...this.#staff]) failure.catch(cluster.world.fail);
  }

  finish(timeoutMs: number): Promise<TransferCounts> {
    for (const each of this.#staff) each.kill();
    return this.#bank.finish(timeoutMs);
  }

  readonly #report = (event: BankEvent): void => {
    const { world, moments } = this.#cluster;
    world.note(`bank ${JSON.stringify(event)}`);
    this.#bank.record(event);
    if (event.type === 'committing') moments.happen('transfer committing');
    if (event.type === 'ended' && event.outcome === 'committed') moments.happen('transfer committed');
  };
}
