import type { Label } from '@tailrace/broker';
import { printable, TailraceError } from '@tailrace/errors';
import { serverPlatform } from '@tailrace/linux';
import { type Finding, StoppedDirectory } from '@tailrace/storage/offline';
import { formatBytes, formatCount, formatPace } from '../terminal/format.js';
import { note, print, writeLines } from '../terminal/output.js';
import { withProgress } from '../terminal/progress.js';
import { batchLines } from './log-lines.js';

const LINES_PER_WRITE = 256;

interface LogFlags {
  topic?: string;
  partition?: number;
  journalDir?: string;
  json?: boolean;
}

type Show = (finding: Finding) => Promise<void>;

export function verify(path: string, flags: LogFlags): Promise<void> {
  return withDirectory(
    path,
    flags,
    '`tailrace log repair` says what can be done.',
    async (directory, show) => {
      await whileChecking(directory, async () => {
        for await (const finding of directory.verify()) await show(finding);
      });
      const { partitions, batches, sizeBytes } = directory.totals;
      const sound = `${formatCount(batches, 'sound batch').replace(/hs$/, 'hes')} (${formatBytes(sizeBytes)})`;
      note(`Read ${sound} of ${formatCount(partitions, 'partition')}.`);
    },
  );
}

export function dump(
  path: string,
  flags: LogFlags & { records?: boolean; fromOffset?: number },
): Promise<void> {
  return withDirectory(path, flags, 'All that is sound was shown.', async (directory, show) => {
    let lines: string[] = [];
    const flush = async () => {
      if (lines.length > 0) await writeLines(lines.join('\n'));
      lines = [];
    };
    for await (const found of directory.dump(flags.fromOffset)) {
      if ('status' in found) await flush().then(() => show(found));
      else
        for (const line of batchLines(found, flags)) if (lines.push(line) >= LINES_PER_WRITE) await flush();
    }
    await flush();
  });
}

export function repair(path: string, flags: LogFlags & { acceptDataLoss?: boolean }): Promise<void> {
  return withDirectory(path, flags, 'What can be done is said with each.', async (directory, report) => {
    const isReplicated = (label: unknown) => (label as Label).partition.replicas.length > 1;
    await whileChecking(directory, () =>
      directory.repair({ acceptsLoss: flags.acceptDataLoss ?? false, report, isReplicated }),
    );
  });
}

function whileChecking({ totals }: StoppedDirectory, work: () => Promise<void>): Promise<void> {
  const status = (elapsedMs: number) => {
    const { partitions, sizeBytes } = totals;
    return `Checked ${formatBytes(sizeBytes)} of ${formatCount(partitions, 'partition')} in ${formatPace(sizeBytes, elapsedMs)}`;
  };
  return withProgress(status, work);
}

/** Fails if any fault has been shown. */
async function withDirectory(
  path: string,
  { topic, partition, journalDir, json }: LogFlags,
  advice: string,
  use: (directory: StoppedDirectory, show: Show) => Promise<void>,
): Promise<void> {
  const platform = serverPlatform();
  const directory = await StoppedDirectory.open({
    platform,
    path,
    journalPath: journalDir,
    topic,
    partition,
  });
  let faultCount = 0;
  const show: Show = (finding) => {
    if (finding.status === 'fault') faultCount++;
    const where = finding.topic === undefined ? '' : ` ${finding.topic}/${finding.partition}`;
    return print(
      json
        ? JSON.stringify({ type: 'finding', ...finding })
        : printable(`${finding.status}${where}: ${finding.message}`),
    );
  };
  await use(directory, show).finally(() => directory.close());

  if (faultCount > 0)
    throw new TailraceError('CORRUPT_DATA', `${path} has ${formatCount(faultCount, 'fault')}. ${advice}`);
  if (directory.totals.partitions === 0 && (topic ?? partition) !== undefined)
    throw new TailraceError(
      'INVALID_ARGUMENT',
      `${path} holds no partition that --topic and --partition match.`,
    );
  note(`${path} has no faults.`);
}
