import type { GroupEvent } from './events.js';
import { PartitionLedger, type Spell } from './partition-ledger.js';

/** What the members of one group have done with one topic. The promises themselves are in `PartitionLedger`. */
export class GroupHistory {
  readonly partitions: PartitionLedger[] = [];
  readonly #topic: string;

  constructor(topic: string) {
    this.#topic = topic;
  }

  /** Those that a later grant has ended. */
  get lostSpells(): Spell[] {
    return this.partitions.flatMap(({ spells }) => spells.slice(0, -1));
  }

  partition(partition: number): PartitionLedger {
    while (this.partitions.length <= partition) {
      this.partitions.push(new PartitionLedger(`${this.#topic}/${this.partitions.length}`));
    }
    return this.partitions[partition] as PartitionLedger;
  }

  /** Throws a `Violation` when the event cannot follow the earlier ones. */
  apply(event: Exclude<GroupEvent, { type: 'sent' }>): void {
    const ledger = this.partition(event.partition);
    switch (event.type) {
      case 'granted':
        ledger.granted(event, event.committed, event.atMs);
        break;
      case 'started':
        ledger.started(event, event.atMs);
        break;
      case 'ended':
        ledger.ended(event, event.outcome);
        break;
      case 'committing':
        ledger.committing(event, event.atMs);
        break;
      case 'accepted':
        ledger.accepted(event);
    }
  }
}
