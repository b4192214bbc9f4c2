import { openEtcdStore, startController } from '@tailrace/controller';
import { serviceLogger } from '../logging.js';
import { runService } from './run-service.js';

export interface ControllerFlags {
  etcd: string[];
  etcdPrefix: string;
  port: number;
  host: string;
  advertise?: string;
  defaultReplicas: number;
  logLevel: string;
}

export function controller({ etcd, etcdPrefix, logLevel, ...settings }: ControllerFlags): Promise<void> {
  const logger = serviceLogger(logLevel);
  return runService(async (signal) => {
    const store = await openEtcdStore({ endpoints: etcd, prefix: etcdPrefix });
    const running = await startController({ ...settings, store, autoCreateTopics: false, logger, signal });
    logger.info({ address: running.address }, 'controller ready');
    return running;
  });
}
