import type { AlterQuotasRequest, Quota } from '@tailrace/rpc';
import { type AccessView, keyOfSubject } from '@tailrace/security';
import type { Decision } from '../metadata/metadata-writer.js';
import { compareText } from '../orders.js';
import { checkRoom, invalid } from './access-fields.js';
import { accessUpdate, hasRate } from './access-records.js';

export function decideQuotas(
  access: AccessView,
  { changes, validateOnly }: AlterQuotasRequest,
): Decision<Quota[]> {
  if (new Set(changes.map(({ subject }) => keyOfSubject(subject))).size < changes.length)
    throw invalid('subject', 'Give one change at most for each user and client id.');
  let count = access.quotas.size;
  const quotas = changes.map(({ subject, inBytesPerSecond, outBytesPerSecond }) => {
    const old = access.quotas.get(keyOfSubject(subject));
    const quota = {
      subject,
      inBytesPerSecond: (inBytesPerSecond ?? old?.inBytesPerSecond) || undefined,
      outBytesPerSecond: (outBytesPerSecond ?? old?.outBytesPerSecond) || undefined,
    };
    count += Number(hasRate(quota)) - Number(old !== undefined);
    return quota;
  });
  checkRoom('quotas', count);
  const isWritten = quotas.length > 0 && !validateOnly;
  return { change: isWritten ? { access: accessUpdate({ quotas }) } : undefined, result: quotas };
}

export function quotasInOrder(access: AccessView): Quota[] {
  return [...access.quotas.values()].sort(
    ({ subject: a }, { subject: b }) =>
      compareNames(a?.user, b?.user) || compareNames(a?.clientId, b?.clientId),
  );
}

function compareNames(a: string | undefined, b: string | undefined): number {
  return Number(a !== undefined) - Number(b !== undefined) || compareText(a ?? '', b ?? '');
}
