import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { DataCalls, type Password, quote } from '@tailrace/rpc';
import { encodePlain, type SaslMechanism, SCRAM_MECHANISMS, ScramClient } from '@tailrace/security';
import type { Connection } from './connection.js';

/** The client's side of SASL, for all of its connections. */
export class SignIn {
  readonly #mechanism: SaslMechanism;
  readonly #scram: ScramClient | undefined;

  constructor(mechanism: SaslMechanism) {
    this.#mechanism = mechanism;
    this.#scram = mechanism === 'PLAIN' ? undefined : new ScramClient(SCRAM_MECHANISMS[mechanism]);
  }

  async on(connection: Connection, login: Password, ownNonce: string): Promise<void> {
    const exchange = async (text: string) => {
      const request = { mechanism: this.#mechanism, message: Buffer.from(text) };
      return Buffer.from((await connection.call(DataCalls.authenticate, request)).message).toString();
    };
    try {
      await (this.#scram?.signIn(login, ownNonce, exchange) ?? exchange(encodePlain(login)));
    } catch (error) {
      if (!hasCode(error, 'AUTHENTICATION_FAILED')) throw error;
      throw new TailraceError(
        'AUTHENTICATION_FAILED',
        `Could not sign in to ${connection.address} as ${quote(login.user)} by ${this.#mechanism}. ` +
          `${messageOf(error)} Check the auth option.`,
      );
    }
  }
}
