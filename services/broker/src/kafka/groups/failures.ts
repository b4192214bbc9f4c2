import { quote } from '@tailrace/rpc';
import type { Act } from '../../core/guard.js';
import type { Coordinator } from '../../groups/coordinator.js';
import { MAX_NAME_BYTES } from '../../groups/limits.js';
import { COORDINATOR_NAMES, type ErrorNames, type KafkaFailure, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';
import { KafkaRefusal } from '../refusal.js';

export function groupFailure(error: unknown, names?: ErrorNames): KafkaFailure {
  return kafkaFailure(error, { ...COORDINATOR_NAMES, ...names });
}

export function isGroupId(text: string): boolean {
  return text !== '' && Buffer.byteLength(text) <= MAX_NAME_BYTES;
}

/** Makes a call to the group's coordinator if the user may, and gives any failure of it to `refuse`. */
export async function atCoordinator<Reply>(
  { core, guard }: RequestContext,
  act: Act,
  groupId: string,
  call: (coordinator: Coordinator) => Promise<Reply>,
  refuse: (failure: KafkaFailure) => Reply,
  names?: ErrorNames,
): Promise<Reply> {
  try {
    guard.require(act, groupId);
    if (!isGroupId(groupId))
      throw new KafkaRefusal('INVALID_GROUP_ID', `A group's name has 1 to ${MAX_NAME_BYTES} bytes.`);
    return await call(core.groups.coordinatorOf(groupId));
  } catch (error) {
    return refuse(groupFailure(error, names));
  }
}

export function groupNotFound(groupId: string): KafkaRefusal {
  return new KafkaRefusal('GROUP_ID_NOT_FOUND', `Group ${quote(groupId)} not found.`);
}
