import { readPassword } from '@tailrace/connection';
import type { EtcdStoreOptions } from '@tailrace/controller';
import { logReloads } from '@tailrace/security';
import type { Logger } from 'pino';
import { checkTogether } from '../syntax/flags.js';

export interface EtcdSecurityFlags {
  etcdCa?: string;
  etcdCert?: string;
  etcdKey?: string;
  etcdUser?: string;
  etcdPasswordFile?: string;
}

export function etcdSecurityOf(
  flags: EtcdSecurityFlags,
  logger: Logger,
): Pick<EtcdStoreOptions, 'tls' | 'onTlsReload' | 'login'> {
  const {
    etcdCa: caFile,
    etcdCert: certFile,
    etcdKey: keyFile,
    etcdUser: user,
    etcdPasswordFile: file,
  } = flags;
  checkTogether({ '--etcd-cert': certFile, '--etcd-key': keyFile });
  checkTogether({ '--etcd-user': user, '--etcd-password-file': file });
  const login =
    user && file ? () => ({ user, password: readPassword(file, '--etcd-password-file') }) : undefined;
  // A file that cannot be read fails the start.
  login?.();
  return {
    tls: caFile || certFile ? { caFile, certFile, keyFile } : undefined,
    onTlsReload: logReloads(logger, 'The certificates for etcd'),
    login,
  };
}
