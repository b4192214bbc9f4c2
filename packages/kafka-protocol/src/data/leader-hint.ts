// With these, a reply that refuses a partition says where its leader is, which saves a Metadata request.
import { int32, leaderEpoch, list, string, struct } from '../codec/schema.js';

export const currentLeader = struct({ leaderId: int32.default(-1), leaderEpoch });
export const nodeEndpoints = list({ nodeId: int32, host: string, port: int32, rack: string.nullable() });
