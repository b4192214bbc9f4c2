import type { Handlers } from '../handler.js';
import type { DataContext } from './context.js';
import { fetch } from './fetch.js';
import { listOffsets } from './list-offsets.js';
import { metadata } from './metadata.js';
import { offsetForLeaderEpoch } from './offset-for-leader-epoch.js';

export const DATA_HANDLERS: Handlers<DataContext> = {
  Fetch: fetch,
  ListOffsets: listOffsets,
  Metadata: metadata,
  OffsetForLeaderEpoch: offsetForLeaderEpoch,
};
