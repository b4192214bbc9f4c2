import {
  ClassicPhase,
  type StoredClassicMember,
  type StoredGeneration,
  type StoredShare,
} from '@tailrace/rpc';
import { setOrDelete } from '../../core/maps.js';
import type { GroupRecord } from '../records.js';

export const {
  CLASSIC_PHASE_UNSPECIFIED: EMPTY,
  CLASSIC_PHASE_JOINING: JOINING,
  CLASSIC_PHASE_SYNCING: SYNCING,
  CLASSIC_PHASE_STABLE: STABLE,
} = ClassicPhase;

/** The protocol type of groups whose metadata and assignments are about topics. */
export const CONSUMER_PROTOCOL_TYPE = 'consumer';

const NO_GENERATION: StoredGeneration = {
  id: 0,
  phase: EMPTY,
  protocolType: '',
  protocolName: '',
  leaderId: '',
};

type ClassicRecord = GroupRecord<'generation' | 'classicMember' | 'share'>;

export interface ClassicMember extends StoredClassicMember {
  readonly id: string;
}

/** A group under Kafka's classic protocol, whose leader shares out the work. It knows nothing of offsets. */
export class ClassicMembership {
  generation = NO_GENERATION;
  /** By member id. */
  readonly members = new Map<string, ClassicMember>();
  readonly shares = new Map<string, StoredShare>();

  get isBlank(): boolean {
    return this.generation === NO_GENERATION && this.members.size + this.shares.size === 0;
  }

  get phase(): ClassicPhase {
    return this.generation.phase;
  }

  /** In id order, so that nothing depends on the order in which a log was replayed. */
  sorted(): ClassicMember[] {
    return [...this.members.values()].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  holderOf(instanceId: string): ClassicMember | undefined {
    if (!instanceId) return undefined;
    for (const member of this.members.values()) if (member.instanceId === instanceId) return member;
    return undefined;
  }

  /** Whether it has asked to join the next generation. */
  hasJoined({ joinedGeneration }: ClassicMember): boolean {
    return joinedGeneration > this.generation.id;
  }

  /** What the member said for the protocol that the generation chose. */
  metadataOf({ protocols }: ClassicMember): Buffer {
    return asBuffer(protocols.find(({ name }) => name === this.generation.protocolName)?.metadata);
  }

  assignmentOf(memberId: string): Buffer {
    return asBuffer(this.shares.get(memberId)?.assignment);
  }

  apply({ kind, id, value }: ClassicRecord): void {
    if (kind === 'generation') this.generation = value ?? NO_GENERATION;
    else if (kind === 'classicMember') setOrDelete(this.members, id, value && { ...value, id });
    else setOrDelete(this.shares, id, value);
  }
}

export function isClassic(record: GroupRecord): record is ClassicRecord {
  return record.kind === 'generation' || record.kind === 'classicMember' || record.kind === 'share';
}

export function asBuffer(bytes: Uint8Array = Buffer.alloc(0)): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
