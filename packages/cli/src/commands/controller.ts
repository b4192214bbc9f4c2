import { openEtcdStore, startController } from '@tailrace/controller';
import { serviceLogger } from '../logging.js';
import { type EtcdSecurityFlags, etcdSecurityOf } from '../security/etcd-security.js';
import {
  type FirstUserFlags,
  firstUserOf,
  type ServiceSecurityFlags,
  serviceSecurityOf,
} from '../security/service-security.js';
import { type MetricsFlags, runMonitored } from './run-monitored.js';

export interface ControllerFlags
  extends ServiceSecurityFlags,
    FirstUserFlags,
    EtcdSecurityFlags,
    MetricsFlags {
  etcd: string[];
  etcdPrefix: string;
  port: number;
  defaultReplicas: number;
  logLevel: string;
}

export async function controller(flags: ControllerFlags): Promise<void> {
  const { host, port, advertise, defaultReplicas } = flags;
  const logger = serviceLogger(flags.logLevel);
  const security = await serviceSecurityOf(flags, logger);
  const firstUser = firstUserOf(flags);
  const etcd = { endpoints: flags.etcd, prefix: flags.etcdPrefix, ...etcdSecurityOf(flags, logger) };
  if (security?.authenticates && !etcd.login && !etcd.tls?.certFile) {
    logger.warn(
      'This controller does not sign in to etcd, so whoever can reach etcd can change users and ACLs. ' +
        'Have etcd ask for a certificate (--etcd-cert) or a password (--etcd-user).',
    );
  }
  await runMonitored(flags, { logger, security }, async (signal, monitored) => {
    const running = await startController({
      store: await openEtcdStore(etcd),
      host,
      port,
      advertise,
      defaultReplicas,
      autoCreateTopics: false,
      security,
      firstUser,
      logger,
      monitored,
      signal,
    });
    logger.info({ address: running.address }, 'controller ready');
    return running;
  });
}
