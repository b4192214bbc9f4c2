import { startBroker } from '@tailrace/broker';
import type { Address } from '@tailrace/platform';
import { AdminServiceDefinition } from '@tailrace/rpc';
import { connectControl, connectService } from '@tailrace/rpc/grpc';
import { serviceTls } from '@tailrace/security';
import { UsageError } from '../failure.js';
import { serviceLogger } from '../logging.js';
import { type ServiceSecurityFlags, serviceSecurityOf } from '../security/service-security.js';
import { checkTogether } from '../syntax/flags.js';
import { type MetricsFlags, runMonitored } from './run-monitored.js';

export interface BrokerFlags extends ServiceSecurityFlags, MetricsFlags {
  id: number;
  controllers: string[];
  data: string;
  port: number;
  externalPort?: number;
  externalAdvertise?: Address;
  externalAdmin?: string[];
  externalPlaintext?: boolean;
  shards?: number;
  rack?: string;
  journalDir?: string;
  catchUpRate?: number;
  scrubRate?: number;
  memoryBudget?: number;
  maxConnections?: number;
  logLevel: string;
}

export async function broker(flags: BrokerFlags): Promise<void> {
  const { id, controllers, host, port, advertise, shards, rack } = flags;
  const external = externalListener(flags);
  const logger = serviceLogger(flags.logLevel);
  const externalHosts = external && !external.isPlaintext ? [external.advertise.host] : [];
  const security = await serviceSecurityOf(flags, logger, externalHosts);
  const tls = security && serviceTls(security, logger);
  const control = connectControl(controllers, tls);
  const admin = connectService(AdminServiceDefinition, controllers, { tls });
  try {
    await runMonitored(flags, { logger, security }, async (signal, monitored) => {
      const running = await startBroker({
        id,
        dataDirectory: flags.data,
        journalDirectory: flags.journalDir,
        host,
        port,
        advertise,
        external,
        shards,
        rack,
        catchUpBytesPerSecond: flags.catchUpRate,
        memoryBudgetBytes: flags.memoryBudget,
        maxConnections: flags.maxConnections,
        security,
        scrubBytesPerSecond: flags.scrubRate,
        control,
        admin,
        adminAddresses: controllers,
        logger,
        monitored,
        signal,
      });
      logger.info({ id, addresses: running.addresses }, 'broker ready');
      return running;
    });
  } finally {
    control.close();
    admin.close();
  }
}

function externalListener(flags: BrokerFlags) {
  const { externalPort: port, externalAdvertise: advertise, externalAdmin: adminAddresses } = flags;
  const isPlaintext = flags.externalPlaintext;
  checkTogether({ '--external-port': port, '--external-advertise': advertise });
  if (port !== undefined && advertise !== undefined) return { port, advertise, adminAddresses, isPlaintext };
  const stray = adminAddresses ? '--external-admin' : isPlaintext && '--external-plaintext';
  if (stray) throw new UsageError(`${stray} needs --external-port and --external-advertise.`);
  return undefined;
}
