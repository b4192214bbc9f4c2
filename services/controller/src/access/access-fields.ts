import { TailraceError } from '@tailrace/errors';
import {
  type Acl,
  MAX_CLIENT_ID_BYTES,
  Operation,
  type QuotaChange,
  ResourceType,
  type ScramCredential,
  ScramMechanism,
} from '@tailrace/rpc';
import { checkAclNames, checkCredential, checkUserName } from '@tailrace/security';

/** Every shard of every broker keeps them all in memory. */
export const MAX_COUNTS = { users: 10_000, ACLs: 50_000, quotas: 10_000 };
const MAX_ITEMS_PER_CALL = 1_000;

export function invalid(field: string, message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', message, { field });
}

export function checkRoom(kind: keyof typeof MAX_COUNTS, countAfter: number): void {
  if (countAfter <= MAX_COUNTS[kind]) return;
  throw invalid('count', `A cluster has at most ${MAX_COUNTS[kind]} ${kind}. Remove some first.`);
}

export function checkItemCount(items: readonly unknown[], noun: string): void {
  if (items.length <= MAX_ITEMS_PER_CALL) return;
  throw invalid('count', `One call takes at most ${MAX_ITEMS_PER_CALL} ${noun}, not ${items.length}.`);
}

/** `others` are the mechanisms that the same request names for another purpose. */
export function checkCredentials(
  credentials: readonly ScramCredential[],
  others: readonly ScramMechanism[] = [],
): void {
  const named = [...credentials.map(({ mechanism }) => mechanism), ...others];
  if (!named.every((mechanism) => isOneOf(ScramMechanism, mechanism)))
    throw invalid('mechanism', 'The mechanisms are SCRAM-SHA-256 and SCRAM-SHA-512.');
  if (new Set(named).size < named.length) throw invalid('mechanism', 'Name each mechanism once at most.');
  for (const credential of credentials) checkCredential(credential);
}

export function checkAcl(acl: Acl, serviceName: string): void {
  const { resourceType, operation } = acl;
  if (!isOneOf(ResourceType, resourceType))
    throw invalid('resourceType', 'An ACL is for topics, groups, transactional ids or the cluster.');
  if (!isOneOf(Operation, operation)) throw invalid('operation', `There is no operation ${operation}.`);
  checkAclNames(acl, serviceName);
}

export function checkQuotaChange(change: QuotaChange, serviceName: string): void {
  const { user, clientId } = change.subject ?? {};
  if ((user ?? clientId) === undefined)
    throw invalid('subject', 'A quota is for a user, a client id or both.');
  if (user) checkUserName(user, serviceName);
  if (clientId && Buffer.byteLength(clientId) > MAX_CLIENT_ID_BYTES)
    throw invalid('subject', `A client id has at most ${MAX_CLIENT_ID_BYTES} bytes.`);
  for (const rate of [change.inBytesPerSecond, change.outBytesPerSecond]) {
    if (rate !== undefined && rate !== 0 && !(rate >= 1 && rate <= Number.MAX_VALUE))
      throw invalid('rate', `A quota is at least 1 byte a second, not ${rate}.`);
  }
}

function isOneOf(values: Readonly<Record<string, number>>, value: number): boolean {
  return value > 0 && Object.values(values).includes(value);
}
