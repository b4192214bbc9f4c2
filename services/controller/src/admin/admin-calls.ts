import type { AdminServiceDefinition } from '@tailrace/rpc';
import { shownUpdates } from '../guard/visibility.js';
import type { Handlers } from '../term-service.js';
import { describeCluster, describeTopic, listTopics } from './descriptions.js';
import { listGroups } from './group-look-up.js';
import { resetGroup } from './group-reset.js';
import { deleteGroup, describeGroup } from './groups.js';
import { listOffsets, listReassignments } from './offsets.js';
import { abortHangingTransactions, listOpenTransactions } from './open-transactions.js';
import { abortTransaction, describeTransaction, listTransactions } from './transactions.js';

export const ADMIN_CALLS: Handlers<typeof AdminServiceDefinition> = {
  createTopic: ({ topics }, request, signal) => topics.create(request, signal),
  listTopics: async ({ state }) => listTopics(state),
  describeTopic: async ({ state }, { name }) => describeTopic(state, name),
  alterTopic: ({ topics }, request, signal) => topics.alter(request, signal),
  deleteTopic: ({ topics }, request, signal) => topics.delete(request, signal),
  listOffsets: listOffsets,
  deleteRecords: ({ topics }, request, signal) => topics.deleteRecords(request, signal),

  listGroups: (active, _request, signal) => listGroups(active, signal),
  describeGroup: describeGroup,
  resetGroup: resetGroup,
  deleteGroup: deleteGroup,

  listTransactions: listTransactions,
  describeTransaction: describeTransaction,
  abortTransaction: abortTransaction,
  listOpenTransactions: listOpenTransactions,
  abortHangingTransactions: abortHangingTransactions,

  describeCluster: async ({ state, recovery, options }) => ({
    ...describeCluster(state),
    activeController: options.address ?? '',
    ...recovery.status(),
  }),
  watch: ({ brokers, state }, _request, signal, asker) => shownUpdates(asker, state, brokers.updates(signal)),

  reassign: ({ moves }, request, signal) => moves.reassign(request, signal),
  listReassignments: listReassignments,
  cancelReassignment: ({ moves }, request, signal) => moves.cancel(request, signal),
  rebalance: ({ moves }, _request, signal) => moves.rebalance(signal),
  drainBroker: ({ moves }, request, signal) => moves.drain(request, signal),
  removeBroker: ({ moves }, request, signal) => moves.remove(request, signal),

  electLeader: ({ forcedElections }, request, signal) => forcedElections.elect(request, signal),
  recoverCluster: async ({ recovery, access }, request, signal) => {
    const outcome = await recovery.recover(request, signal);
    if (outcome.recovered) await access.ensureFirstUser(signal);
    return outcome;
  },

  createUser: ({ access }, request, signal) => access.createUser(request, signal),
  alterUser: ({ access }, request, signal) => access.alterUser(request, signal),
  deleteUser: ({ access }, request, signal) => access.deleteUser(request, signal),
  listUsers: async ({ access }, request) => access.listUsers(request),
  createAcls: ({ access }, request, signal) => access.createAcls(request, signal),
  deleteAcls: ({ access }, request, signal) => access.deleteAcls(request, signal),
  listAcls: async ({ access }, request) => access.listAcls(request),
  alterQuotas: ({ access }, request, signal) => access.alterQuotas(request, signal),
  listQuotas: async ({ access }) => access.listQuotas(),
};
