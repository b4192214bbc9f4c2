import type {
  OpenTransaction,
  PartitionName,
  TransactionDescription,
  TransactionSummary,
} from '@tailrace/admin';
import { partialList } from '@tailrace/admin';
import { printable } from '@tailrace/errors';
import { quote } from '@tailrace/rpc';
import { UsageError } from '../failure.js';
import { formatAge, formatCount, formatPartition, formatTable, formatTables } from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

export async function list(flags: AdminFlags & { unfinished?: boolean }): Promise<void> {
  const { unfinished } = flags;
  const [listed, open] = await withAdmin(flags, (admin) =>
    Promise.all([partialList(admin.listTransactions({ unfinished })), partialList(admin.openTransactions())]),
  );
  const hanging = open.found.filter((each) => each.hanging);
  const error = listed.error ?? open.error;
  const tables = formatTables([summariesTable(listed.found), openTable(hanging)]);
  if (flags.json) await printJson({ transactions: listed.found, hanging });
  else if (tables.length > 0) await print(tables.join('\n\n'));
  else if (!error) note(`There are no ${unfinished ? 'unfinished ' : ''}transactions.`);
  warnOfHanging(hanging);
  if (error) throw error;
}

export async function describe(id: string, flags: AdminFlags): Promise<void> {
  const transaction = await withAdmin(flags, (admin) => admin.describeTransaction(id));
  if (flags.json) return printJson(transaction);
  const tables = formatTables([
    [['TOPIC', 'PARTITION'], ...transaction.partitions.map(({ topic, partition }) => [topic, partition])],
    [['GROUP'], ...transaction.groups.map((group) => [group])],
  ]);
  await print([heading(transaction), ...tables].join('\n\n'));
}

export async function partitions(topic: string | undefined, flags: AdminFlags): Promise<void> {
  const { found, error } = await withAdmin(flags, (admin) => partialList(admin.openTransactions({ topic })));
  if (flags.json) await printJson(found);
  else if (found.length > 0) await print(formatTable(openTable(found)));
  else if (!error) note('No partition holds a transaction open.');
  warnOfHanging(found.filter((each) => each.hanging));
  if (error) throw error;
}

export async function abort(
  id: string | undefined,
  flags: AdminFlags & Partial<PartitionName>,
): Promise<void> {
  const { topic, partition } = flags;
  if (id !== undefined && topic === undefined && partition === undefined) return abortOpen(id, flags);
  if (id === undefined && topic !== undefined && partition !== undefined)
    return abortHanging({ topic, partition }, flags);
  throw new UsageError('Give either a transactional id, or --topic and --partition.');
}

async function abortOpen(id: string, flags: AdminFlags): Promise<void> {
  const outcome = await withAdmin(flags, (admin) => admin.abortTransaction(id));
  if (flags.json) return printJson(outcome);
  if (!outcome.aborted) return note(`${quote(id)} has no open transaction, so nothing changed.`);
  note(`Aborted the open transaction of ${quote(id)}.`);
  note(
    "Its producer's next send or commit in it fails, as after a timeout. The producer can then begin another.",
  );
}

async function abortHanging(name: PartitionName, flags: AdminFlags): Promise<void> {
  const aborted = await withAdmin(flags, (admin) => admin.abortHangingTransactions(name));
  if (flags.json) return printJson(aborted);
  const subject = formatPartition(name);
  if (aborted.length === 0) note(`${subject} holds no transaction open, so nothing changed.`);
  for (const { producerId, firstOffset } of aborted)
    note(
      `Aborted the transaction of producer ${producerId} that hung in ${subject} from offset ${firstOffset}.`,
    );
}

function heading({
  transactionalId,
  state,
  producerId,
  epoch,
  ageMs,
  timeoutMs,
}: TransactionDescription): string {
  const begun = ageMs === null ? '' : `, begun ${formatAge(ageMs)} ago`;
  const terms = `timeout ${formatAge(timeoutMs)}, producer ${producerId} at epoch ${epoch}`;
  return `Transaction ${printable(transactionalId)}: ${state}${begun}, ${terms}`;
}

function summariesTable(transactions: readonly TransactionSummary[]) {
  const rows = transactions.map(({ transactionalId, state, producerId, ageMs, timeoutMs }) => [
    transactionalId,
    state,
    producerId,
    ageMs === null ? '-' : formatAge(ageMs),
    formatAge(timeoutMs),
  ]);
  return [['ID', 'STATE', 'PRODUCER', 'AGE', 'TIMEOUT'], ...rows];
}

function openTable(open: readonly OpenTransaction[]) {
  const rows = open.map(({ topic, partition, firstOffset, producerId, hanging, transactionalId }) => [
    topic,
    partition,
    firstOffset,
    producerId,
    hanging === null ? '?' : hanging ? 'yes' : 'no',
    transactionalId ?? (hanging === null ? '?' : '-'),
  ]);
  return [['TOPIC', 'PARTITION', 'FIRST OFFSET', 'PRODUCER', 'HANGING', 'ID'], ...rows];
}

function warnOfHanging(hanging: readonly OpenTransaction[]): void {
  const [first] = hanging;
  if (!first) return;
  note(
    `warning: no coordinator will end ${formatCount(hanging.length, 'hanging transaction')}, and readers wait there. ` +
      `"tailrace txn abort --topic ${first.topic} --partition ${first.partition}" aborts those of that partition.`,
  );
}
