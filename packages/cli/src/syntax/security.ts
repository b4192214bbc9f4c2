import { DEFAULT_SERVICE_NAME } from '@tailrace/security/service';
import type { Command } from 'commander';
import { flag, hosts, inGroup, integer } from './flags.js';
import { command } from './shared.js';

const serviceName = () =>
  flag('--service-name <name>', "the common name in every service's certificate").default(
    DEFAULT_SERVICE_NAME,
  );

export const serviceSecurity = inGroup('Security:', [
  flag('--tls-cert <file>', "this service's certificate, which turns on TLS and authentication"),
  flag('--tls-key <file>', 'its key'),
  flag('--tls-ca <file>', "the authorities of other services' and of users' certificates"),
  flag('--tls-require-client-cert', 'refuse a client that shows no certificate'),
  serviceName(),
  flag('--insecure', 'ask nobody to sign in, even beyond loopback'),
]);

export const consoleSecurity = inGroup('Security:', [
  flag('--tls', "reach the cluster by TLS, trusting the system's authorities; visitors then log in"),
  flag('--tls-ca <file>', 'the same, trusting these authorities'),
  flag('--tls-cert <file>', 'the certificate for browsers, which turns on HTTPS'),
  flag('--tls-key <file>', 'its key'),
  flag('--insecure', 'ask nobody to log in, even beyond loopback'),
]);

export const firstUser = inGroup('Security:', [
  flag('--first-user <name>', 'a user with every right, created if the cluster has no users'),
  flag('--first-password-file <file>', "that user's password"),
]);

export const etcdSecurity = inGroup('The link to etcd:', [
  flag('--etcd-ca <file>', "the authorities of etcd's certificates (default: the system's)"),
  flag('--etcd-cert <file>', 'the certificate to show to etcd'),
  flag('--etcd-key <file>', 'its key'),
  flag('--etcd-user <name>', "a user of etcd's own"),
  flag('--etcd-password-file <file>', "that user's password"),
]);

export function addSecurityCommands(security: Command): void {
  const days = flag('--days <n>', 'how long the certificate lasts', integer(1, 3650)).default(365);

  command(security, 'init <dir>', "make a cluster's authority, certificate and first user", [
    flag('--hosts <host,…>', 'every name and address that services advertise, beside loopback', hosts),
    flag('--user <name>', 'the first user').default('admin'),
    flag('--compose', 'also make what deploy/compose.secure.yaml needs'),
    serviceName(),
    days,
  ]).action(async (folder, given) => (await import('../commands/security-init.js')).init(folder, given));

  command(security, 'issue <dir> [user]', "make a user's certificate, or renew the services'", [
    flag('--service', "renew the services' certificate"),
    flag('--hosts <host,…>', 'names and addresses to add to it', hosts),
    days,
  ]).action(async (folder, user, given) =>
    (await import('../commands/security-issue.js')).issue(folder, user, given),
  );
}
