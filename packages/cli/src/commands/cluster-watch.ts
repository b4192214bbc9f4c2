import type { ClusterChange } from '@tailrace/admin';
import { nodeClock } from '@tailrace/platform/node';
import { shutdownSignal } from '../signals.js';
import { formatBrokerState, formatConfig, formatCount, formatPartition } from '../terminal/format.js';
import { writeLines } from '../terminal/output.js';
import { readerGoneSignal } from '../terminal/reader-gone.js';
import { type AdminFlags, withSilentAdmin } from './with-admin.js';

export async function watch(flags: AdminFlags): Promise<void> {
  const interrupted = shutdownSignal();
  const signal = AbortSignal.any([interrupted, readerGoneSignal()]);
  try {
    await withSilentAdmin(flags, async (admin) => {
      for await (const change of admin.watch({ signal })) {
        const time = new Date(nodeClock.now()).toTimeString().slice(0, 8);
        const lines = flags.json
          ? [JSON.stringify(change)]
          : Array.from(linesOf(change), (line) => `${time} ${line}`);
        await writeLines(lines.join('\n'));
      }
    });
  } catch (error) {
    if (error !== interrupted.reason) throw error;
  }
}

function* linesOf(change: ClusterChange): Generator<string> {
  const { brokers, topics, partitions } = change;
  if (change.snapshot) {
    const size = `${formatCount(brokers.length, 'broker')} and ${formatCount(topics.length, 'topic')}`;
    yield `watching ${size}`;
    return;
  }
  for (const id of change.removedBrokers) yield `broker ${id}: removed`;
  for (const broker of brokers) yield `broker ${broker.id}: ${formatBrokerState(broker)}`;
  for (const name of change.deletedTopics) yield `topic ${name}: deleted`;
  for (const { name, partitionCount, config } of topics) {
    yield `topic ${name}: ${formatCount(partitionCount, 'partition')}, ${formatConfig(config) || 'default settings'}`;
  }
  for (const partition of partitions) {
    const { leader, replicas, inSync, target } = partition;
    const move = target.length > 0 ? `, moving to ${target}` : '';
    yield `${formatPartition(partition)}: leader ${leader ?? 'none'}, replicas ${replicas}, in sync ${inSync.join() || 'none'}${move}`;
  }
}
