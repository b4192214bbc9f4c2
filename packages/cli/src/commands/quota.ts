import type { Quota, QuotaSubject } from '@tailrace/admin';
import { UsageError } from '../failure.js';
import { formatBytes, formatTable } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface SubjectFlags extends AdminFlags {
  forUser?: string;
  forClient?: string;
}

type Rate = number | 'none' | undefined;

export async function set(flags: SubjectFlags & { in?: Rate; out?: Rate }): Promise<void> {
  if ((flags.in ?? flags.out) === undefined) throw new UsageError('Give --in, --out or both.');
  const rateOf = (rate: Rate) => (rate === 'none' ? null : rate);
  const change = {
    ...subjectOf(flags),
    inBytesPerSecond: rateOf(flags.in),
    outBytesPerSecond: rateOf(flags.out),
  };
  const quotas = await withAdmin(flags, (admin) => admin.alterQuotas([change]));
  await (flags.json ? printJson(quotas[0]) : print(tableOf(quotas)));
}

export async function remove(flags: SubjectFlags): Promise<void> {
  const subject = subjectOf(flags);
  const removed = await withAdmin(flags, async (admin) => {
    const before = await admin.listQuotas();
    await admin.alterQuotas([{ ...subject, inBytesPerSecond: null, outBytesPerSecond: null }]);
    return before.some(({ user, clientId }) => user === subject.user && clientId === subject.clientId);
  });
  if (flags.json) return printJson({ removed });
  note(
    removed
      ? 'Removed the quota.'
      : 'There is no such quota, so nothing changed. "tailrace quota list" shows them.',
  );
}

export async function list(flags: AdminFlags): Promise<void> {
  const quotas = await withAdmin(flags, (admin) => admin.listQuotas());
  if (flags.json) return printJson(quotas);
  return quotas.length > 0 ? print(tableOf(quotas)) : note('There are no quotas.');
}

function subjectOf({ forUser, forClient }: SubjectFlags): QuotaSubject {
  if ((forUser ?? forClient) === undefined) throw new UsageError('Give --for-user, --for-client or both.');
  const nameOf = (name: string | undefined) => (name === '*' ? '' : name);
  return { user: nameOf(forUser), clientId: nameOf(forClient) };
}

function tableOf(quotas: readonly Quota[]): string {
  const name = (text: string | undefined) => (text === undefined ? '-' : text || '*');
  const rate = (bytes: number | null) => (bytes === null ? '-' : `${formatBytes(bytes)}/s`);
  const rows = quotas.map((each) => [
    name(each.user),
    name(each.clientId),
    rate(each.inBytesPerSecond),
    rate(each.outBytesPerSecond),
  ]);
  return formatTable([['USER', 'CLIENT', 'IN', 'OUT'], ...rows]);
}
