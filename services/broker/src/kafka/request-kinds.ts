import type { ApiName } from '@tailrace/kafka-protocol';
import type { RequestKind } from '../metrics/tallies.js';

const KINDS: { readonly [Name in ApiName]?: RequestKind } = {
  Produce: 'produce',
  Fetch: 'fetch',
  Metadata: 'metadata',
  OffsetCommit: 'commit',
  JoinGroup: 'membership',
  SyncGroup: 'membership',
  Heartbeat: 'membership',
  LeaveGroup: 'membership',
  ConsumerGroupHeartbeat: 'membership',
  AddPartitionsToTxn: 'transaction',
  AddOffsetsToTxn: 'transaction',
  TxnOffsetCommit: 'transaction',
  EndTxn: 'transaction',
};

export function kindOfApi(name: ApiName): RequestKind {
  return KINDS[name] ?? 'other';
}
