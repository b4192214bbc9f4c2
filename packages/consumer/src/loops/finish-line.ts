import { GroupState } from '@tailrace/rpc';
import type { Cursor } from '../assigned-topic.js';
import type { Assignment, ReadableEnd } from '../assignment.js';
import type { PartitionOffset } from '../errors.js';
import type { Group } from '../group/group.js';
import { partitionKey } from '../group/tenure.js';

/** Where a loop stops: at its `until`, or under `untilEnd` at the readable ends that the partitions had at its call. */
export class FinishLine {
  readonly ends = new Map<Cursor, number>();
  readonly #assignment: Assignment;
  readonly #offsets = new Map<string, number>();

  private constructor(assignment: Assignment) {
    this.#assignment = assignment;
  }

  /** A member does not know yet which partitions it will get, so it measures all those of the topics that it names. */
  static async measure(assignment: Assignment, signal: AbortSignal | undefined): Promise<FinishLine> {
    await assignment.lookUpTopics(signal, { refresh: true });
    const { cursors } = assignment;
    const partitions = assignment.namedTopics.flatMap((topic) =>
      topic.source === 'chosen'
        ? topic.cursors()
        : topic.routes.partitions.map((_, partition) => ({ topic: topic.name, partition })),
    );
    const line = new FinishLine(assignment);
    line.#note(await assignment.ends(partitions, signal));
    await line.extendTo(cursors, signal);
    return line;
  }

  static async at(
    ends: readonly PartitionOffset[],
    assignment: Assignment,
    signal: AbortSignal | undefined,
  ): Promise<FinishLine> {
    await assignment.lookUpTopics(signal);
    const line = new FinishLine(assignment);
    for (const end of ends) line.ends.set(assignment.cursorOf(end), end.offset);
    return line;
  }

  /** A partition that was not known at the call ends where it does now. */
  async extendTo(cursors: readonly Cursor[], signal: AbortSignal | undefined): Promise<void> {
    const unknown = cursors.filter((cursor) => !this.#offsets.has(keyOf(cursor)));
    if (unknown.length > 0) this.#note(await this.#assignment.ends(unknown, signal));
    for (const cursor of cursors) this.ends.set(cursor, this.#offsets.get(keyOf(cursor)) ?? 0);
  }

  /** Whether the member has its whole share: every partition has an owner, and none is on its way to another. */
  async hasWholeShare(group: Group, signal: AbortSignal): Promise<boolean> {
    const { member } = group;
    if (!member?.isSteady) return false;
    const view = await group.coordinator.inspect(signal);
    if (view?.summary?.state !== GroupState.GROUP_STATE_STABLE) return false;
    const owned = view.partitions.filter(({ ownerId }) => ownerId !== '');
    const ownedKeys = new Set(owned.map(partitionKey));
    // A coordinator that has yet to hear of a new topic or partition finds its group stable without it.
    const isCovered = this.#assignment.namedTopics.every(({ routes }) =>
      routes.partitions.every((_, partition) =>
        ownedKeys.has(partitionKey({ topicId: routes.id, partition })),
      ),
    );
    const heldKeys = new Set(Array.from(member.tenures.keys(), keyOf));
    return (
      isCovered &&
      member.isSteady &&
      view.members.some(({ memberId }) => memberId === member.id) &&
      owned.every((each) => each.ownerId !== member.id || heldKeys.has(partitionKey(each)))
    );
  }

  #note(found: readonly ReadableEnd[]): void {
    for (const end of found) this.#offsets.set(partitionKey(end), end.offset);
  }
}

function keyOf({ assigned, partition }: Cursor): string {
  return partitionKey({ topicId: assigned.routes.id, partition });
}
