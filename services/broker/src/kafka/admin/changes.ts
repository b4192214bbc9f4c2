import { backoffMs } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import type { KafkaErrorName } from '@tailrace/kafka-protocol';
import { abortable, sleep, withSignals } from '@tailrace/platform';
import type { TopicField } from '@tailrace/rpc';
import type { Principal } from '@tailrace/security';
import pLimit from 'p-limit';
import type { AdminMethod, AdminRequest, AdminResponse } from '../../core/admin-call.js';
import type { Core } from '../../core/core.js';
import { failure, type KafkaFailure, KafkaRefusal, kafkaFailure } from '../errors.js';
import type { RequestContext } from '../handler.js';

/** For a request that has no timeout, or gives 0. */
const DEFAULT_TIMEOUT_MS = 30_000;
const MAX_CHANGES_PER_REQUEST = 10_000;
const CHANGES_AT_ONCE = 256;

const NAME_OF_FIELD: Record<TopicField, KafkaErrorName> = {
  name: 'INVALID_TOPIC_EXCEPTION',
  partitions: 'INVALID_PARTITIONS',
  replicas: 'INVALID_REPLICATION_FACTOR',
  config: 'INVALID_CONFIG',
  placement: 'INVALID_REPLICA_ASSIGNMENT',
};

/**
 * Calls the controller until it answers or the request's time is up, so every call must be safe to repeat. The controller
 * checks the rights of the connection's user.
 */
export type CallController = <Method extends AdminMethod>(
  method: Method,
  request: AdminRequest<Method>,
) => Promise<AdminResponse<Method>>;

export interface Changes<Item, Result> {
  readonly items: readonly Item[];
  readonly timeoutMs?: number;
  /** Items that share a key are all refused. */
  keyOf(item: Item): string;
  /** Their error, if not `INVALID_REQUEST`. */
  readonly repeated?: KafkaErrorName;
  change(item: Item, call: CallController): Promise<Result>;
}

/** Makes a request's changes side by side, and gives the outcome of each, in order. */
export function changeAll<Item, Result>(
  context: RequestContext,
  { items, timeoutMs, keyOf, repeated = 'INVALID_REQUEST', change }: Changes<Item, Result>,
): Promise<{ item: Item; outcome: Result | KafkaFailure }[]> {
  const excess = excessOf(items);
  if (excess) return Promise.resolve(items.map((item) => ({ item, outcome: excess })));

  const counts = new Map<string, number>();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  const attempt = async (item: Item, call: CallController) => {
    if (counts.get(keyOf(item)) === 1) return change(item, call);
    throw new KafkaRefusal(repeated, 'The request names this more than once.');
  };
  const attemptAll = (call: CallController) =>
    pLimit(CHANGES_AT_ONCE).map(items, async (item) => ({
      item,
      outcome: await attempt(item, call).catch(adminFailure),
    }));
  return withController(context, attemptAll, timeoutMs);
}

/** What each change gets when a request has too many. */
export function excessOf(changes: readonly unknown[]): KafkaFailure | undefined {
  if (changes.length <= MAX_CHANGES_PER_REQUEST) return undefined;
  const message = `A request makes at most ${MAX_CHANGES_PER_REQUEST} changes.`;
  return failure('POLICY_VIOLATION', message);
}

/** The calls share one deadline. */
export function withController<Result>(
  { core, signal, principal }: RequestContext,
  work: (call: CallController) => Promise<Result>,
  timeoutMs = 0,
): Promise<Result> {
  const deadlineMs = core.clock.monotonic() + (timeoutMs > 0 ? timeoutMs : DEFAULT_TIMEOUT_MS);
  return withSignals([signal], (ending) => work(controllerCaller(core, principal, deadlineMs, ending)));
}

export function adminFailure(error: unknown): KafkaFailure {
  const field = error instanceof TailraceError && (error.field as TopicField | undefined);
  return kafkaFailure(error, field ? { INVALID_ARGUMENT: NAME_OF_FIELD[field] } : {});
}

function controllerCaller(
  core: Core,
  principal: Principal,
  deadlineMs: number,
  signal: AbortSignal,
): CallController {
  const onBehalfOf = principal.kind === 'user' ? principal.name : undefined;
  const leftMs = () => Math.max(0, Math.ceil(deadlineMs - core.clock.monotonic()));
  return async (method, request) => {
    let reason = '';
    try {
      for (let failures = 1; leftMs() > 0 && !signal.aborted; failures++) {
        try {
          return await abortable(
            core.callAdmin(method, request, { timeoutMs: leftMs(), onBehalfOf }),
            signal,
          );
        } catch (error) {
          if (!(error instanceof TailraceError && error.retriable)) throw error;
          reason = ` ${error.message}`;
        }
        await sleep(core.clock, Math.min(backoffMs(failures, core.random), leftMs()), signal);
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
    throw new TailraceError(
      'TIMEOUT',
      `The change was not confirmed in time, and may still be made.${reason}`,
    );
  };
}
