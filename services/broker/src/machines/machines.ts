import { TailraceError } from '@tailrace/errors';
import type { Clock } from '@tailrace/platform';
import { coordinatingPartition } from '@tailrace/rpc';
import type { Leader } from '../core/leader.js';
import type { Partitions } from '../core/partitions.js';
import { Machine, type MachineDefinition, type Service } from './machine.js';
import type { State } from './state-log.js';

/** The state machines of one internal topic: one for each of its partitions that this shard leads. */
export class Machines<Entry, S extends State<Entry>, Served extends Service> {
  readonly #definition: MachineDefinition<Entry, S, Served>;
  readonly #partitions: Partitions;
  readonly #clock: Clock;
  readonly #byPartition = new Map<number, Machine<Entry, S, Served>>();

  constructor(definition: MachineDefinition<Entry, S, Served>, partitions: Partitions, clock: Clock) {
    this.#definition = definition;
    this.#partitions = partitions;
    this.#clock = clock;
  }

  /** Of the partition that this group or transactional id belongs to. It fails as `serviceOf` does. */
  serviceFor(name: string): Served {
    return this.serviceOf(coordinatingPartition(name, this.#topic().partitionCount));
  }

  /** Fails unless this shard leads the partition and has replayed it. */
  serviceOf(partition: number): Served {
    const machine = this.#machineOf(this.#partitions.currentLeader(this.#topic().id, partition));
    if (machine.service) return machine.service;
    throw machine.refusal;
  }

  *services(): Generator<Served> {
    for (const { service } of this.#byPartition.values()) if (service) yield service;
  }

  /** One for each partition that this shard leads. Fails unless it has replayed them all. */
  allServices(): Served[] {
    return this.#leaders().map(({ state }) => this.serviceOf(state.partition));
  }

  /** Starts a machine for each new term, without waiting for a request: its timers have work to do. */
  follow(): void {
    for (const leader of this.#leaders()) this.#machineOf(leader);
  }

  #leaders(): Leader[] {
    const view = this.#partitions.cluster.topicNamed(this.#definition.topic);
    return view ? [...this.#partitions.leadersOf(view.topic.id)] : [];
  }

  #machineOf(leader: Leader): Machine<Entry, S, Served> {
    const { partition } = leader.state;
    let machine = this.#byPartition.get(partition);
    if (machine?.leader !== leader) {
      machine = new Machine(this.#definition, leader, this.#clock);
      this.#byPartition.set(partition, machine);
    }
    return machine;
  }

  #topic() {
    const { topic } = this.#definition;
    const view = this.#partitions.cluster.topicNamed(topic);
    if (view) return view.topic;
    throw new TailraceError('NOT_LEADER', `This broker has not heard of the topic ${topic}.`);
  }
}
