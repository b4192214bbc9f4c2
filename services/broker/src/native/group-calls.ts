// The calls about groups whose effect or answer depends on what the user may do with each topic.
import { toWireError } from '@tailrace/errors';
import type {
  CommitResult,
  GroupCommitRequest,
  GroupCommitResponse,
  GroupHeartbeatRequest,
  GroupHeartbeatResponse,
  GroupInspectRequest,
  GroupInspectResponse,
  TransactionOffsetsRequest,
} from '@tailrace/rpc';
import type { Guard } from '../core/guard.js';
import type { Groups } from '../groups/groups.js';
import { checkCount } from '../groups/limits.js';
import type { Caller } from '../groups/member-session.js';

export class GroupCalls {
  readonly #groups: Groups;
  readonly #guard: Guard;
  readonly #caller: Caller;

  constructor(groups: Groups, guard: Guard, caller: Omit<Caller, 'checkReads'>) {
    this.#groups = groups;
    this.#guard = guard;
    this.#caller = {
      address: caller.address,
      hold(answerNow) {
        const [endHold, stopWatching] = [caller.hold(answerNow), guard.watch(answerNow)];
        return () => {
          endHold();
          stopWatching();
        };
      },
      checkReads(topics) {
        if (guard.user !== undefined) for (const topic of topics) guard.require('read', topic);
      },
    };
  }

  async heartbeat(request: GroupHeartbeatRequest): Promise<GroupHeartbeatResponse> {
    const terms = request.terms && { ...request.terms, user: this.#guard.user };
    const response = await this.#groups.heartbeat({ ...request, terms }, this.#caller);
    // Any change of rights ends a hold.
    if (!request.leave) this.#guard.require('join', request.group);
    return response;
  }

  commit(request: GroupCommitRequest): Promise<GroupCommitResponse> {
    return this.#commitReadable(request, (readable) => this.#groups.commit(readable));
  }

  commitInTransaction(request: TransactionOffsetsRequest): Promise<GroupCommitResponse> {
    const commit = (readable?: GroupCommitRequest) =>
      this.#groups.commitInTransaction({ ...request, commit: readable });
    return request.commit ? this.#commitReadable(request.commit, commit) : commit();
  }

  async inspect(request: GroupInspectRequest): Promise<GroupInspectResponse> {
    const { summary, members, partitions } = await this.#groups.inspect(request);
    const isShown = (topic: string) => this.#guard.may('describeTopic', topic);
    return {
      summary,
      members: members.map(({ terms, ...member }) => ({
        ...member,
        terms: terms && { ...terms, topics: terms.topics.filter(isShown), user: undefined },
      })),
      partitions: partitions.filter(({ topic }) => isShown(topic)),
    };
  }

  async #commitReadable(
    request: GroupCommitRequest,
    commit: (readable: GroupCommitRequest) => Promise<GroupCommitResponse>,
  ): Promise<GroupCommitResponse> {
    if (this.#guard.user === undefined) return commit(request);
    checkCount(request.group, 'partitions', request.partitions.length);
    const refusals = request.partitions.map(({ topicId }) => this.#guard.refusalById('read', topicId));
    const partitions = request.partitions.filter((_, index) => !refusals[index]);
    const isAllRefused = partitions.length === 0 && refusals.length > 0;
    const results = (isAllRefused ? [] : (await commit({ ...request, partitions })).partitions).values();
    return {
      partitions: refusals.map((refusal) =>
        refusal ? { failure: toWireError(refusal) } : (results.next().value as CommitResult),
      ),
    };
  }
}
