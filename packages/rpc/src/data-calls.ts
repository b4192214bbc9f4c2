import { FrameType } from '@tailrace/protocol';
import * as access from './generated/tailrace/v1/access.js';
import * as data from './generated/tailrace/v1/data.js';
import * as groups from './generated/tailrace/v1/groups.js';
import { ReconcileRequest, ReconcileResponse } from './generated/tailrace/v1/replication.js';
import * as transactions from './generated/tailrace/v1/transactions.js';
import type { MessageCodec } from './service.js';

/** A request and reply of the data protocol whose bodies are protobuf. */
export interface DataCall<Request, Response> {
  readonly type: number;
  readonly request: MessageCodec<Request>;
  readonly response: MessageCodec<Response>;
}

function call<Request, Response>(
  type: number,
  request: MessageCodec<Request>,
  response: MessageCodec<Response>,
): DataCall<Request, Response> {
  return { type, request, response };
}

export const DataCalls = {
  ping: call(FrameType.ping, data.PingRequest, data.PingResponse),
  health: call(FrameType.health, data.HealthRequest, data.HealthResponse),
  authenticate: call(FrameType.authenticate, access.AuthenticateRequest, access.AuthenticateResponse),
  identify: call(FrameType.identify, access.IdentifyRequest, access.IdentifyResponse),
  metadata: call(FrameType.metadata, data.MetadataRequest, data.MetadataResponse),
  producerId: call(FrameType.producerId, data.ProducerIdRequest, data.ProducerIdResponse),
  offsets: call(FrameType.offsets, data.OffsetsRequest, data.OffsetsResponse),
  subscribe: call(FrameType.subscribe, data.SubscribeRequest, data.SubscribeResponse),
  verify: call(FrameType.verify, data.VerifyRequest, data.VerifyResponse),
  reconcile: call(FrameType.reconcile, ReconcileRequest, ReconcileResponse),
  groupHeartbeat: call(FrameType.groupHeartbeat, groups.GroupHeartbeatRequest, groups.GroupHeartbeatResponse),
  groupCommit: call(FrameType.groupCommit, groups.GroupCommitRequest, groups.GroupCommitResponse),
  groupList: call(FrameType.groupList, groups.GroupListRequest, groups.GroupListResponse),
  groupInspect: call(FrameType.groupInspect, groups.GroupInspectRequest, groups.GroupInspectResponse),
  groupForget: call(FrameType.groupForget, groups.GroupForgetRequest, groups.GroupForgetResponse),
  transactionInit: call(
    FrameType.transactionInit,
    transactions.TransactionInitRequest,
    transactions.TransactionInitResponse,
  ),
  transactionEnd: call(
    FrameType.transactionEnd,
    transactions.TransactionEndRequest,
    transactions.TransactionEndResponse,
  ),
  transactionOffsets: call(
    FrameType.transactionOffsets,
    transactions.TransactionOffsetsRequest,
    groups.GroupCommitResponse,
  ),
  transactionEnlist: call(
    FrameType.transactionEnlist,
    transactions.TransactionEnlistRequest,
    transactions.TransactionEnlistResponse,
  ),
  transactionMark: call(
    FrameType.transactionMark,
    transactions.TransactionMarkRequest,
    transactions.TransactionMarkResponse,
  ),
  transactionList: call(
    FrameType.transactionList,
    transactions.TransactionListRequest,
    transactions.TransactionListResponse,
  ),
  transactionInspect: call(
    FrameType.transactionInspect,
    transactions.TransactionInspectRequest,
    transactions.TransactionStatus,
  ),
  transactionAbort: call(
    FrameType.transactionAbort,
    transactions.TransactionAbortRequest,
    transactions.TransactionAbortResponse,
  ),
  openTransactions: call(
    FrameType.openTransactions,
    transactions.OpenTransactionsRequest,
    transactions.OpenTransactionsResponse,
  ),
};
