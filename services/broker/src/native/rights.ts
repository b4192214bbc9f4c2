import type { TailraceError } from '@tailrace/errors';
import { FrameType } from '@tailrace/protocol';
import type { DataCall, DataCalls } from '@tailrace/rpc';
import type { Guard } from '../core/guard.js';

type FrameName = keyof typeof FrameType;
type RequestIn<Name> = Name extends keyof typeof DataCalls
  ? (typeof DataCalls)[Name] extends DataCall<infer Request, unknown>
    ? Request
    : never
  : never;

type Rule<Request> =
  /** Every user may send it. */
  | 'open'
  /** Only brokers and controllers may, whatever the ACLs say. */
  | 'services'
  /** Whatever serves it asks the guard about each topic, and fails or leaves out only those that are refused. */
  | 'each topic'
  /** Throws unless the request may go ahead. */
  | ((guard: Guard, request: Request) => void);

/** What each frame needs. A new type does not compile until it has a rule. */
const RULES: { readonly [Name in FrameName]: Rule<RequestIn<Name>> } = {
  ping: 'open',
  health: 'open',
  authenticate: 'open',
  identify: 'open',
  credit: 'open',

  metadata: 'each topic',
  offsets: 'each topic',
  produce: 'each topic',
  subscribe: 'each topic',
  producerId: (guard) => guard.requireProducerId(),
  verify: (guard, { topicId }) => guard.requireById('read', topicId),

  groupHeartbeat: (guard, { group }) => guard.require('join', group),
  groupCommit: (guard, { group }) => guard.require('join', group),
  groupInspect: (guard, { group }) => guard.require('describeGroup', group),

  transactionInit: (guard, { transactionalId }) => guard.require('transact', transactionalId),
  transactionEnd: (guard, { producer }) => guard.require('transact', producer?.transactionalId ?? ''),
  transactionOffsets(guard, { producer, commit }) {
    guard.require('transact', producer?.transactionalId ?? '');
    guard.require('join', commit?.group ?? '');
  },

  deliver: 'services',
  throttled: 'services',
  refusal: 'services',
  reconcile: 'services',
  replicate: 'services',
  transactionEnlist: 'services',
  transactionMark: 'services',
  // Users ask the controller for these, and it checks their rights.
  groupList: 'services',
  groupForget: 'services',
  transactionList: 'services',
  transactionInspect: 'services',
  transactionAbort: 'services',
  openTransactions: 'services',
};

const RULE_BY_TYPE = new Map<number, Rule<never>>(
  Object.entries(RULES).map(([name, rule]) => [FrameType[name as FrameName], rule]),
);

/** What can be told without decoding the frame. */
export function refusalOfFrame(guard: Guard, type: number): TailraceError | undefined {
  return RULE_BY_TYPE.get(type) === 'services' ? guard.refusalUnlessService() : undefined;
}

export function serveIfAllowed<Request, Response>(
  guard: Guard,
  { type }: DataCall<Request, Response>,
  request: Request,
  serve: (request: Request) => Promise<Response>,
): Promise<Response> {
  const rule = RULE_BY_TYPE.get(type) as Rule<Request>;
  try {
    if (typeof rule === 'function') rule(guard, request);
  } catch (refusal) {
    return Promise.reject(refusal);
  }
  return serve(request);
}
