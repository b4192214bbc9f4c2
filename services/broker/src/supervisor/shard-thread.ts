import { fromWireError, TailraceError } from '@tailrace/errors';
import { samplesOf } from '@tailrace/metrics';
import type { Level, Logger } from 'pino';
import type { ShardConfig, ShardHandle, ShardHost } from '../shard/shard.js';
import { openChannel, type ShardSetup, type ThreadHost } from '../shard/thread-channel.js';
import { takeThread } from './threads.js';

/** Runs a shard on a worker thread. If the thread dies, the host is told to fail. */
export function spawnShardThread(config: ShardConfig, logger: Logger, host: ShardHost): ShardHandle {
  const worker = takeThread();
  worker.postMessage({ config, logLevel: logger.level } satisfies ShardSetup);
  const shard = openChannel<ShardHandle, ThreadHost>(worker, {
    ensureTopic: (name) => host.ensureTopic(name),
    whyNotReady: () => host.whyNotReady(),
    callAdmin: (method, request, terms) => host.callAdmin(method, request, terms),
    report: (report) => host.report(report),
    fail: (error) => host.fail(fromWireError(error)),
    log(line) {
      const { level, msg, ...fields } = JSON.parse(line);
      logger[logger.levels.labels[level] as Level](fields, msg);
    },
  });

  let closing = false;
  const died = (cause?: Error) => {
    if (shard.$closed) return;
    const reason = cause?.stack ?? 'its thread exited';
    const error = new TailraceError('INTERNAL', `Shard ${config.shard} stopped: ${reason}`, { cause });
    shard.$close(error);
    if (!closing) host.fail(error);
  };
  worker.on('error', died).on('exit', () => died());

  return {
    start: () => shard.start(),
    apply: (update) => shard.apply(update),
    join: (membership) => shard.join(membership),
    inventory: () => shard.inventory(),
    isStalled: () => shard.isStalled(),
    samples: async () => [
      ...(await shard.samples()),
      ...samplesOf(
        { broker: config.brokerId, shard: config.shard },
        { tailrace_shard_busy_seconds_total: worker.performance.eventLoopUtilization().active / 1000 },
      ),
    ],
    async close() {
      closing = true;
      try {
        if (!shard.$closed) await shard.close();
      } finally {
        await worker.terminate();
      }
    },
  };
}
