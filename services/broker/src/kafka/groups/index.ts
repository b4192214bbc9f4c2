import type { Handlers } from '../handler.js';
import { heartbeat, joinGroup, syncGroup } from './classic.js';
import { consumerGroupHeartbeat } from './consumer-heartbeat.js';
import { deleteGroups, offsetDelete } from './deletions.js';
import { consumerGroupDescribe, describeGroups, listGroups } from './describe.js';
import { findCoordinator } from './find-coordinator.js';
import { leaveGroup } from './leave-group.js';
import { offsetCommit } from './offset-commit.js';
import { offsetFetch } from './offset-fetch.js';
import { txnOffsetCommit } from './txn-offset-commit.js';

export const GROUP_HANDLERS: Handlers = {
  FindCoordinator: findCoordinator,
  JoinGroup: joinGroup,
  SyncGroup: syncGroup,
  Heartbeat: heartbeat,
  LeaveGroup: leaveGroup,
  ConsumerGroupHeartbeat: consumerGroupHeartbeat,
  OffsetCommit: offsetCommit,
  TxnOffsetCommit: txnOffsetCommit,
  OffsetFetch: offsetFetch,
  OffsetDelete: offsetDelete,
  DescribeGroups: describeGroups,
  ConsumerGroupDescribe: consumerGroupDescribe,
  ListGroups: listGroups,
  DeleteGroups: deleteGroups,
};
