import type { ClientOptions } from '@tailrace/connection';
import { UsageError } from '../failure.js';
import { PASSWORD_VARIABLE } from '../syntax/environment.js';
import { checkTogether } from '../syntax/flags.js';

export interface SignInFlags {
  tls?: boolean;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  user?: string;
  passwordFile?: string;
  mechanism?: NonNullable<ClientOptions['auth']>['mechanism'];
  clientId?: string;
}

export interface ClientFlags extends SignInFlags {
  brokers: string[];
}

export function clientOptionsOf(
  flags: ClientFlags,
): Pick<ClientOptions, 'brokers' | 'tls' | 'auth' | 'clientId'> {
  const { brokers, tls, tlsCa: caFile, tlsCert: certFile, tlsKey: keyFile, clientId } = flags;
  checkTogether({ '--tls-cert': certFile, '--tls-key': keyFile });
  return {
    brokers,
    tls: tls || caFile || certFile ? { caFile, certFile, keyFile } : undefined,
    auth: authOf(flags),
    clientId,
  };
}

function authOf({ user, passwordFile, mechanism }: SignInFlags): ClientOptions['auth'] {
  const password = process.env[PASSWORD_VARIABLE];
  if (user === undefined) {
    const stray = passwordFile ? '--password-file' : mechanism && '--mechanism';
    if (stray) throw new UsageError(`${stray} needs --user.`);
    return undefined;
  }
  if (passwordFile) return { user, passwordFile, mechanism };
  if (password) return { user, password, mechanism };
  throw new UsageError(`--user needs --password-file, or the variable ${PASSWORD_VARIABLE}.`);
}
