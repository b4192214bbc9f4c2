import type { Election, PartitionName } from '@tailrace/admin';
import { NeverReachedError } from '@tailrace/connection';
import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import {
  formatBrokers,
  formatCount,
  formatPartition,
  formatSample,
  formatTable,
} from '../terminal/format.js';
import { note, print, printJson } from '../terminal/output.js';
import { FOLLOW_HINT } from './follow-moves.js';
import { type AdminFlags, withAdmin } from './with-admin.js';

interface DisasterFlags extends AdminFlags {
  acceptDataLoss?: boolean;
}

export async function remove(broker: number, { acceptDataLoss, ...flags }: DisasterFlags): Promise<void> {
  const removal = await withAdmin(flags, (admin) => admin.removeBroker(broker, { acceptDataLoss })).catch(
    nameTheFlag,
  );
  if (flags.json) return printJson(removal);
  const { removed, replacedCount, shrunkCount, lost } = removal;
  note(removed ? `Removed broker ${broker}.` : `There is no broker ${broker}, so nothing changed.`);
  if (replacedCount > 0)
    note(`Copying ${formatCount(replacedCount, 'replica')} to other brokers. ${FOLLOW_HINT}`);
  if (shrunkCount > 0)
    note(`No broker is free to take ${formatCount(shrunkCount, 'replica')}. Add one to restore the count.`);
  if (lost.count > 0) note(`warning: acknowledged records may be lost in ${formatSample(lost)}.`);
}

export async function elect(name: PartitionName, flags: DisasterFlags & { leader?: number }): Promise<void> {
  const options = { acceptDataLoss: flags.acceptDataLoss, broker: flags.leader };
  const election = await withAdmin(flags, (admin) => admin.electLeader(name, options));
  await (flags.json ? printJson(election) : print(replicasTable(election)));
  const { elected, leader, replicas } = election;
  const subject = formatPartition(name);
  if (elected) return note(`Broker ${leader} now leads ${subject}. Records that it did not hold are lost.`);
  if (leader !== null) return note(`Broker ${leader} leads ${subject}, so nothing changed.`);

  const awaited = replicas.filter(({ eligible, live }) => eligible && !live).map(({ broker }) => broker);
  note(`${subject} has no leader, and nothing was changed.`);
  if (awaited.length > 0) note(`To lose nothing, bring back ${formatBrokers(awaited)}.`);
  note('With --accept-data-loss a live replica leads, and the records that it lacks are lost for good.');
}

export async function recover({ acceptDataLoss, ...flags }: DisasterFlags): Promise<void> {
  const recovery = await withAdmin(flags, (admin) => admin.recoverCluster({ acceptDataLoss })).catch(
    (error) => {
      if (flags.admin || !(error instanceof NeverReachedError)) return nameTheFlag(error);
      throw new TailraceError(
        error.code,
        `${error.message} A broker that starts while recovery is needed cannot name the controllers: give one with --admin HOST:PORT.`,
      );
    },
  );
  if (flags.json) return printJson(recovery);
  const { recovered, brokers, missingBrokers, topicCount, partitionCount } = recovery;
  if (!recovered) return note('No broker has asked for recovery, so nothing changed.');
  const size = `${formatCount(topicCount, 'topic')} with ${formatCount(partitionCount, 'partition')}`;
  note(`Recovered ${size} from ${formatBrokers(brokers)}. "tailrace cluster status" shows them rejoin.`);
  if (missingBrokers.length > 0) note(`warning: ${formatBrokers(missingBrokers)} took no part.`);
}

function nameTheFlag(error: unknown): never {
  if (!hasCode(error, 'WOULD_LOSE_DATA')) throw error;
  throw new TailraceError(
    'WOULD_LOSE_DATA',
    `${messageOf(error)} Nothing was changed. The flag is --accept-data-loss.`,
  );
}

function replicasTable({ replicas }: Election): string {
  const rows = replicas.map(({ broker, live, eligible, unsure, lastEpoch, endOffset }) => [
    broker,
    live ? 'live' : 'down',
    eligible && !unsure ? 'yes' : 'not known',
    lastEpoch ?? '?',
    endOffset ?? '?',
  ]);
  return formatTable([['BROKER', 'STATE', 'COMPLETE', 'LAST EPOCH', 'END'], ...rows]);
}
