import { messageOf, TailraceError } from '@tailrace/errors';
import { type Address, type Attach, formatAddress, type Socket } from '@tailrace/platform';
import { type TlsClientTerms, TlsCredentials, tlsNetwork } from '@tailrace/platform/tls';

export { TlsCredentials };

/** Node's codes for a certificate that fails verification are OpenSSL's names, and one of its own. */
const UNTRUSTED = /^(?!ERR_SSL_).*(CERT|SIGNATURE|ISSUER|INVALID_CA|INVALID_PURPOSE|PATH_LENGTH)/;
/** A plain port hangs up, or answers with what is not TLS. So may a broker that is stopping. */
const NO_HANDSHAKE = /^(ECONNRESET|EPROTO|ERR_SSL_)/;

/** A server that cannot be trusted fails with `AUTHENTICATION_FAILED`, since trying again would not help. */
export async function connectSecurely(
  terms: TlsClientTerms,
  address: Address,
  attach: Attach,
  signal?: AbortSignal,
): Promise<Socket> {
  try {
    return await tlsNetwork(terms).connect(address, attach, signal);
  } catch (error) {
    const { cause } = error as Error;
    const { code = '', reason = messageOf(cause) } = Object(cause) as { code?: string; reason?: string };
    const server = formatAddress(address);
    if (UNTRUSTED.test(code)) {
      const advice =
        code === 'ERR_TLS_CERT_ALTNAME_INVALID'
          ? 'The tls option requires it to be for the host that is dialled.'
          : 'The tls option needs the authority that signed it, as ca or caFile.';
      throw new TailraceError(
        'AUTHENTICATION_FAILED',
        `The certificate of ${server} is not trusted (${reason}). ${advice}`,
      );
    }
    if (!NO_HANDSHAKE.test(code)) throw error;
    throw new TailraceError(
      'UNREACHABLE',
      `${server} did not complete a TLS handshake (${code}). If that port is not for TLS, leave out the tls option.`,
    );
  }
}
