import { startBroker } from '@tailrace/broker';
import type { Address } from '@tailrace/platform';
import { AdminServiceDefinition } from '@tailrace/rpc';
import { connectControl, connectService } from '@tailrace/rpc/grpc';
import { UsageError } from '../failure.js';
import { serviceLogger } from '../logging.js';
import { runService } from './run-service.js';

export interface BrokerFlags {
  id: number;
  controllers: string[];
  data: string;
  port: number;
  host: string;
  advertise?: string;
  externalPort?: number;
  externalAdvertise?: Address;
  externalAdmin?: string[];
  shards?: number;
  rack?: string;
  journalDir?: string;
  catchUpRate?: number;
  logLevel: string;
}

export async function broker(flags: BrokerFlags): Promise<void> {
  const { id, controllers, host, port, advertise, shards, rack } = flags;
  const external = externalListener(flags);
  const logger = serviceLogger(flags.logLevel);
  const control = connectControl(controllers);
  const admin = connectService(AdminServiceDefinition, controllers);
  try {
    await runService(async (signal) => {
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
        control,
        admin,
        adminAddresses: controllers,
        logger,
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
  if (port === undefined && advertise === undefined) {
    if (adminAddresses)
      throw new UsageError('--external-admin needs --external-port and --external-advertise.');
    return undefined;
  }
  if (port === undefined || advertise === undefined) {
    throw new UsageError('--external-port and --external-advertise go together. Give both or neither.');
  }
  return { port, advertise, adminAddresses };
}
