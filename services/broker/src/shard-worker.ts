import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { toWireError } from '@tailrace/errors';
import { serverPlatform } from '@tailrace/linux';
import { tlsNetwork } from '@tailrace/platform/tls';
import { serviceTls } from '@tailrace/security';
import { type Logger, pino } from 'pino';
import { Shard, type ShardConfig, type ShardPlatform } from './shard/shard.js';
import { openChannel, type ShardSetup, type ThreadHost } from './shard/thread-channel.js';

const loaded: Int32Array | undefined = workerData;
if (loaded) {
  Atomics.store(loaded, 0, 1);
  Atomics.notify(loaded, 0);
}

const port = parentPort as MessagePort;
port.once('message', ({ config, logLevel }: ShardSetup) => {
  const logger = pino(
    { level: logLevel, base: null, timestamp: false },
    { write: (line) => void host.log(line) },
  );
  const shard = new Shard(config, platformFor(config, logger), logger, {
    ensureTopic: (name) => host.ensureTopic(name),
    whyNotReady: () => host.whyNotReady(),
    callAdmin: (method, request, terms) => host.callAdmin(method, request, terms),
    report: (report) => host.report(report),
    fail: (error) => void host.fail(toWireError(error)),
  });
  const host: ThreadHost = openChannel<ThreadHost, Shard>(port, shard);
});

function platformFor({ security, isExternalPlaintext }: ShardConfig, logger: Logger): ShardPlatform {
  const platform = serverPlatform();
  if (!security) return platform;
  const network = tlsNetwork(serviceTls(security, logger));
  return { ...platform, network, externalNetwork: isExternalPlaintext ? platform.network : network };
}
