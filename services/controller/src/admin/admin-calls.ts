import type { AdminApi, CallOptions } from '@tailrace/rpc';
import type { ActiveController } from '../active-controller.js';
import { describeCluster, describeTopic, listTopics } from './descriptions.js';
import { listGroups } from './group-look-up.js';
import { resetGroup } from './group-reset.js';
import { deleteGroup, describeGroup } from './groups.js';
import { listOffsets, listReassignments } from './offsets.js';
import { abortHangingTransactions, listOpenTransactions } from './open-transactions.js';
import { abortTransaction, describeTransaction, listTransactions } from './transactions.js';

type Handler<Request, Result> = (active: ActiveController, request: Request, signal: AbortSignal) => Result;

/** Turns handlers into calls that reach the current term, and end with it. */
export interface TermCalls {
  call<Request, Response>(
    handle: Handler<Request, Promise<Response>>,
  ): (request: Request, options?: CallOptions) => Promise<Response>;
  stream<Request, Update>(
    handle: Handler<Request, AsyncIterable<Update>>,
  ): (request: Request, options?: CallOptions) => AsyncIterable<{ update: Update }>;
}

export function adminCalls({ call, stream }: TermCalls, address: () => string | undefined): AdminApi {
  return {
    createTopic: call(({ topics }, request, signal) => topics.create(request, signal)),
    listTopics: call(async ({ state }) => listTopics(state)),
    describeTopic: call(async ({ state }, { name }) => describeTopic(state, name)),
    alterTopic: call(({ topics }, request, signal) => topics.alter(request, signal)),
    deleteTopic: call(({ topics }, request, signal) => topics.delete(request, signal)),
    listOffsets: call(listOffsets),
    deleteRecords: call(({ topics }, request, signal) => topics.deleteRecords(request, signal)),

    listGroups: call((active, _request, signal) => listGroups(active, signal)),
    describeGroup: call(describeGroup),
    resetGroup: call(resetGroup),
    deleteGroup: call(deleteGroup),

    listTransactions: call(listTransactions),
    describeTransaction: call(describeTransaction),
    abortTransaction: call(abortTransaction),
    listOpenTransactions: call(listOpenTransactions),
    abortHangingTransactions: call(abortHangingTransactions),

    describeCluster: call(async ({ state, recovery }) => ({
      ...describeCluster(state),
      activeController: address() ?? '',
      ...recovery.status(),
    })),
    watch: stream(({ brokers }, _request, signal) => brokers.updates(signal)),

    reassign: call(({ moves }, request, signal) => moves.reassign(request, signal)),
    listReassignments: call(listReassignments),
    cancelReassignment: call(({ moves }, request, signal) => moves.cancel(request, signal)),
    rebalance: call(({ moves }, _request, signal) => moves.rebalance(signal)),
    drainBroker: call(({ moves }, request, signal) => moves.drain(request, signal)),
    removeBroker: call(({ moves }, request, signal) => moves.remove(request, signal)),

    electLeader: call(({ forcedElections }, request, signal) => forcedElections.elect(request, signal)),
    recoverCluster: call(({ recovery }, request, signal) => recovery.recover(request, signal)),
  };
}
