import { FrameType } from '@tailrace/protocol';
import type { RequestKind } from '../metrics/tallies.js';

const KINDS = new Map<number, RequestKind>([
  [FrameType.produce, 'produce'],
  [FrameType.replicate, 'replicate'],
  [FrameType.metadata, 'metadata'],
  [FrameType.groupCommit, 'commit'],
  [FrameType.groupHeartbeat, 'membership'],
  [FrameType.transactionInit, 'transaction'],
  [FrameType.transactionOffsets, 'transaction'],
  [FrameType.transactionEnd, 'transaction'],
]);

export function kindOfFrame(type: number): RequestKind {
  return KINDS.get(type) ?? 'other';
}
