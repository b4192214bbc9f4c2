import { quote } from '@tailrace/rpc';
import type { Coordinator } from '../../groups/coordinator.js';
import { MAX_NAME_BYTES } from '../../groups/limits.js';
import { type ErrorNames, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';

/** Clients retry these three, and look for the coordinator again after the last two. */
const GROUP_NAMES: ErrorNames = {
  UNAVAILABLE: 'COORDINATOR_LOAD_IN_PROGRESS',
  NOT_LEADER: 'NOT_COORDINATOR',
  NOT_COMMITTED: 'NOT_COORDINATOR',
  CLOSED: 'NOT_COORDINATOR',
  DISK_FAILED: 'NOT_COORDINATOR',
  NOT_ENOUGH_REPLICAS: 'COORDINATOR_NOT_AVAILABLE',
  TIMEOUT: 'COORDINATOR_NOT_AVAILABLE',
  DISK_FULL: 'COORDINATOR_NOT_AVAILABLE',
  CORRUPT_DATA: 'COORDINATOR_NOT_AVAILABLE',
  NEEDS_RECOVERY: 'COORDINATOR_NOT_AVAILABLE',
};

export function groupFailure(error: unknown, names?: ErrorNames): KafkaFailure {
  return kafkaFailure(error, { ...GROUP_NAMES, ...names });
}

/** Makes a call to the group's coordinator, and gives any failure of it to `refuse`. */
export async function atCoordinator<Reply>(
  { core }: RequestContext,
  groupId: string,
  call: (coordinator: Coordinator) => Promise<Reply>,
  refuse: (failure: KafkaFailure) => Reply,
  names?: ErrorNames,
): Promise<Reply> {
  try {
    if (!groupId || Buffer.byteLength(groupId) > MAX_NAME_BYTES)
      throw new KafkaRefusal('INVALID_GROUP_ID', `A group's name has 1 to ${MAX_NAME_BYTES} bytes.`);
    return await call(core.groups.coordinatorOf(groupId));
  } catch (error) {
    return refuse(groupFailure(error, names));
  }
}

export function groupNotFound(groupId: string): KafkaRefusal {
  return new KafkaRefusal('GROUP_ID_NOT_FOUND', `Group ${quote(groupId)} not found.`);
}
