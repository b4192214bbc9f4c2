import { setTimeout as sleep } from 'node:timers/promises';
import { BALANCES, BANK_TOPICS } from '@tailrace/checker';
import type { Network } from '@tailrace/hosts';
import { abortable } from '@tailrace/platform';
import { GROUPS_TOPIC, TRANSACTIONS_TOPIC } from '@tailrace/rpc';
import { Cluster } from './cluster.js';
import { aim, inflict, kindOf, targetsOf } from './faults.js';
import { Load } from './load.js';
import type { LoadReport } from './load-report.js';
import { checkReplicas } from './replicas.js';
import { type Fault, schedule } from './schedule.js';
import { GROUP, GROUP_PARTITIONS, MEMBERS, PARTITIONS, SERVICES, TOPIC } from './topology.js';

const READY_WITHIN_MS = 90_000;

export interface Outcome {
  readonly load: LoadReport | undefined;
  readonly faults: ReadonlyMap<string, number>;
  /** The first thing that went wrong, if any did. */
  readonly failure: unknown;
}

/** A cluster from its first start to its last check. The first failure ends it. */
export class ChaosRun {
  readonly #cluster: Cluster;
  readonly #ending = new AbortController();
  readonly #faults = new Map<string, number>();
  #load: Load | undefined;

  constructor(network: Network, folder: string) {
    this.#cluster = new Cluster(network, folder, this.fail);
  }

  readonly fail = (error: unknown): void => this.#ending.abort(error);

  /** Leaves no process behind. */
  async run(seed: number, durationMs: number): Promise<Outcome> {
    const { signal } = this.#ending;
    await abortable(this.#play(seed, durationMs), signal).catch(this.fail);
    const failure: unknown = signal.reason;
    this.#ending.abort();
    const programs = this.#cluster.services([...SERVICES, ...MEMBERS]);
    await Promise.all([this.#load?.close(), ...programs.map((each) => each.kill())]);
    return { load: this.#load?.latest, faults: this.#faults, failure };
  }

  async #play(seed: number, durationMs: number): Promise<void> {
    for (const service of this.#cluster.services(SERVICES)) service.start();
    await this.#allServing();
    // Small segments, so that faults also land on rolls.
    const settings = [`--partitions=${PARTITIONS}`, '--config=segment.bytes=256KiB'];
    await this.#cluster.tailrace('topic', 'create', TOPIC, ...settings);
    await this.#cluster.tailrace('topic', 'create', GROUP.topic, `--partitions=${GROUP_PARTITIONS}`);
    await this.#cluster.tailrace('topic', 'create', GROUP.deadLetterTopic);
    for (const { topic, partitions } of BANK_TOPICS) {
      const policy = topic === BALANCES.topic ? 'compact' : 'delete';
      const config = [`--config=cleanup.policy=${policy}`, '--config=segment.bytes=8KiB'];
      await this.#cluster.tailrace('topic', 'create', topic, `--partitions=${partitions}`, ...config);
    }
    this.#ending.signal.throwIfAborted();
    this.#load = new Load(this.#cluster, this.fail);
    for (const member of this.#cluster.services(MEMBERS)) member.start();
    while (!this.#load.latest?.coordinator) await this.#sleep(100);
    // So that they are compacted while coordinators come and go.
    for (const topic of [GROUPS_TOPIC, TRANSACTIONS_TOPIC]) {
      await this.#cluster.tailrace('topic', 'alter', topic, '--config=segment.bytes=4KiB');
    }

    const endMs = performance.now() + durationMs;
    for (const { faults, calmMs } of schedule(seed)) {
      await this.#sleep(calmMs);
      if (performance.now() >= endMs) break;
      await Promise.all(faults.map((fault) => this.#suffer(fault)));
    }

    this.#note('healed: reading everything back');
    await this.#allServing();
    const endOffsets = await this.#load.finish();
    await Promise.all(this.#cluster.services(MEMBERS).map((member) => member.stop()));
    this.#note('auditing the bank');
    await this.#load.audit();
    this.#note('comparing the replicas');
    await checkReplicas(this.#cluster, endOffsets, this.#ending.signal);
  }

  async #suffer(fault: Fault): Promise<void> {
    await this.#sleep(fault.delayMs);
    const kind = kindOf(fault);
    this.#faults.set(kind, (this.#faults.get(kind) ?? 0) + 1);
    const effect = aim(fault.effect, this.#cluster.brokerAt(this.#load?.latest?.coordinator));
    this.#note(`${kind}, for ${fault.holdMs} ms: ${targetsOf(effect)}`);
    const heal = await inflict(this.#cluster, effect);
    await this.#sleep(fault.holdMs);
    await heal();
  }

  async #allServing(): Promise<void> {
    const waits = SERVICES.map(async (name) => {
      const late = new Error(`${name} is not serving after ${READY_WITHIN_MS} ms.`);
      const timer = setTimeout(this.fail, READY_WITHIN_MS, late).unref();
      for (const service of this.#cluster.services([name])) await service.ready(this.#ending.signal);
      clearTimeout(timer);
    });
    await Promise.all(waits);
  }

  #sleep(delayMs: number): Promise<void> {
    return sleep(delayMs, undefined, { signal: this.#ending.signal });
  }

  #note(text: string): void {
    const acknowledged = String(this.#load?.latest?.counts.acknowledged ?? 0).padStart(8);
    console.error(`${new Date().toISOString().slice(11, 23)} ${acknowledged} acknowledged | ${text}`);
  }
}
