import type {
  MemberTerms,
  StoredAssignment,
  StoredOffset,
  StoredSpell,
  StoredSubscription,
  StoredTopic,
} from '@tailrace/rpc';
import { setOrDelete } from '../core/maps.js';
import type { State } from '../machines/state-log.js';
import { ClassicMembership, isClassic } from './classic/state.js';
import { PartitionMap } from './partition-map.js';
import { PendingOffsets } from './pending-offsets.js';
import type { GroupRecord } from './records.js';

export interface Assignment {
  readonly epoch: number;
  readonly away: boolean;
  readonly spells: readonly StoredSpell[];
  /** Those of `spells` that the member has yet to let go of. */
  readonly revoked: readonly StoredSpell[];
  readonly spellAt: PartitionMap<StoredSpell>;
}

export interface Member extends Assignment {
  readonly id: string;
  readonly terms: MemberTerms;
}

/** Who is in a group, and what each holds. It knows nothing of offsets. */
export class Membership {
  epoch = 0;
  subscription: StoredSubscription | undefined;
  /** By topic id. */
  readonly topics = new Map<string, StoredTopic>();
  /** By member id. A member has an entry in both, though not at every moment of replaying a compacted log. */
  readonly terms = new Map<string, MemberTerms>();
  readonly assignments = new Map<string, Assignment>();
  /** Member ids. */
  readonly holders = new PartitionMap<string>();

  get isBlank(): boolean {
    return (
      !this.epoch && !this.subscription && this.topics.size + this.terms.size + this.assignments.size === 0
    );
  }

  member(id: string): Member | undefined {
    const terms = this.terms.get(id);
    const assignment = this.assignments.get(id);
    return terms && assignment && { id, terms, ...assignment };
  }

  /** In id order, so that nothing depends on the order in which a log was replayed. */
  members(): Member[] {
    return [...this.terms.keys()].sort().flatMap((id) => this.member(id) ?? []);
  }

  apply({ kind, id, value }: GroupRecord<'epoch' | 'subscription' | 'topic' | 'terms' | 'assignment'>): void {
    if (kind === 'epoch') this.epoch = value?.epoch ?? 0;
    else if (kind === 'subscription') this.subscription = value;
    else if (kind === 'topic') setOrDelete(this.topics, id, value);
    else if (kind === 'terms') setOrDelete(this.terms, id, value);
    else this.#assign(id, value && indexed(value));
  }

  #assign(id: string, assignment: Assignment | undefined): void {
    for (const spell of this.assignments.get(id)?.spells ?? [])
      if (this.holders.get(spell) === id) this.holders.set(spell, undefined);
    for (const spell of assignment?.spells ?? []) this.holders.set(spell, id);
    setOrDelete(this.assignments, id, assignment);
  }
}

export class Group {
  readonly name: string;
  /** At most one of these two has members. */
  readonly membership = new Membership();
  readonly classic = new ClassicMembership();
  readonly offsets = new PartitionMap<StoredOffset>();
  readonly pending = new PendingOffsets();

  constructor(name: string) {
    this.name = name;
  }

  /** Committed and pending. */
  get offsetCount(): number {
    return this.offsets.size + this.pending.size;
  }

  get exists(): boolean {
    return this.membership.terms.size > 0 || this.offsetCount > 0 || !this.classic.isBlank;
  }
}

/** All that one partition of the internal topic says. */
export class GroupTable implements State<GroupRecord> {
  readonly groups = new Map<string, Group>();
  /** They outlast their groups. */
  readonly departures = new Map<string, GroupRecord<'departure'>>();

  /** A group that has no records is an empty one. */
  group(name: string): Group {
    return this.groups.get(name) ?? new Group(name);
  }

  hasDeparted(group: string, memberId: string): boolean {
    return this.departures.has(memberKey(group, memberId));
  }

  apply(record: GroupRecord): void {
    if (record.kind === 'departure') {
      setOrDelete(this.departures, memberKey(record.group, record.id), record.value && record);
      return;
    }
    const group = this.group(record.group);
    if (record.kind === 'offset')
      group.offsets.set({ topicId: record.id, partition: record.partition }, record.value);
    else if (record.kind === 'pendingOffset') group.pending.apply(record);
    else if (isClassic(record)) group.classic.apply(record);
    else group.membership.apply(record);
    setOrDelete(this.groups, group.name, group.exists || !group.membership.isBlank ? group : undefined);
  }
}

/** Those that have not been taken away. */
export function keptOf(spells: readonly StoredSpell[]): StoredSpell[] {
  return spells.filter(({ revokedEpoch }) => revokedEpoch === 0);
}

function indexed({ epoch, away, spells }: StoredAssignment): Assignment {
  const revoked = spells.filter(({ revokedEpoch }) => revokedEpoch > 0);
  return { epoch, away, spells, revoked, spellAt: PartitionMap.of(spells) };
}

function memberKey(group: string, memberId: string): string {
  return JSON.stringify([group, memberId]);
}
