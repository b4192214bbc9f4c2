import type { AdminOptions } from '@tailrace/admin';
import type { TlsOptions } from '@tailrace/platform';
import type { Logger } from 'pino';

export interface ConsoleOptions {
  readonly host: string;
  /** 0 takes a free one. */
  readonly port: number;
  /** How to reach the cluster. It has no credentials, since the console has no rights of its own. */
  readonly cluster: Pick<AdminOptions, 'brokers' | 'admin'> & {
    readonly tls?: boolean | Pick<TlsOptions, 'ca' | 'caFile'> | undefined;
  };
  /** Whether visitors log in as users of the cluster. */
  readonly authenticates: boolean;
  /** The certificate that browsers are shown. The cluster never is. */
  readonly https?: Pick<TlsOptions, 'cert' | 'certFile' | 'key' | 'keyFile'> | undefined;
  /** Names that browsers may reach it by, beside `host`, `localhost` and addresses. `*.` stands for one label. */
  readonly allowedHosts?: readonly string[] | undefined;
  readonly logger: Logger;
}
