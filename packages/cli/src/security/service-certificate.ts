import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { TailraceError } from '@tailrace/errors';
import { nodeClock } from '@tailrace/platform/node';
import { commonNameOf, TlsCredentials } from '@tailrace/platform/tls';
import type { ServiceSecurity } from '@tailrace/security';
import type { Logger } from 'pino';

const DAY_MS = 24 * 60 * 60 * 1000;
const WARN_BEFORE_EXPIRY_MS = 30 * DAY_MS;
/** RFC 5280's serverAuth and clientAuth. */
const USES = ['1.3.6.1.5.5.7.3.1', '1.3.6.1.5.5.7.3.2'];
const RENEW = '"tailrace security issue DIR --service"';

/** Fails now on what would fail every handshake later. From then on, warns daily when the certificate nears its end. */
export function checkServiceCertificate(
  { tls, serviceName, authenticates }: ServiceSecurity,
  hosts: readonly string[],
  logger: Pick<Logger, 'warn'>,
): void {
  const credentials = new TlsCredentials(tls);
  const { cert = '', ca = '' } = credentials.current.pem;
  const own = new X509Certificate(cert);
  const problem =
    (authenticates ? nameProblem(own, serviceName) : undefined) ??
    timeProblem(own) ??
    useProblem(own) ??
    hostProblem(own, hosts) ??
    trustProblem(certificatesIn(cert), certificatesIn(ca));
  if (problem) throw new TailraceError('INVALID_ARGUMENT', `The certificate in ${tls.certFile} ${problem}`);

  const warnOfExpiry = () => {
    const { validTo } = new X509Certificate(credentials.current.pem.cert ?? '');
    if (Date.parse(validTo) - Date.now() < WARN_BEFORE_EXPIRY_MS)
      logger.warn(`The certificate in ${tls.certFile} is valid only until ${validTo}. ${RENEW} renews it.`);
    nodeClock.after(DAY_MS, warnOfExpiry, { background: true });
  };
  warnOfExpiry();
}

export function nameOf(certificate: X509Certificate): string | undefined {
  return commonNameOf(certificate.toLegacyObject());
}

export function hostsOf({ subjectAltName = '' }: X509Certificate): string[] {
  return [...subjectAltName.matchAll(/(?:^|, )(?:DNS|IP Address):([^,]+)/g)].map(([, host = '']) =>
    // OpenSSL writes an IPv6 address out in full.
    isIP(host) === 6 ? new URL(`http://[${host}]`).hostname.slice(1, -1) : host,
  );
}

function nameProblem(own: X509Certificate, serviceName: string): string | undefined {
  if (nameOf(own) === serviceName) return undefined;
  return (
    `has the common name ${JSON.stringify(nameOf(own) ?? '')}, and services know each other by "${serviceName}". ` +
    "Give the services' certificate, or the same --service-name to every service."
  );
}

function timeProblem({ validFrom, validTo }: X509Certificate): string | undefined {
  if (Date.now() > Date.parse(validTo)) return `expired on ${validTo}. ${RENEW} renews it.`;
  if (Date.now() < Date.parse(validFrom))
    return `is not valid before ${validFrom}. Check this machine's clock.`;
  return undefined;
}

/** Node's `keyUsage` is the extended key usage. A certificate without one is good for anything. */
function useProblem({ keyUsage = USES }: X509Certificate): string | undefined {
  if (USES.every((use) => keyUsage.includes(use))) return undefined;
  return 'must allow both serverAuth and clientAuth, since services connect to each other.';
}

function hostProblem(own: X509Certificate, hosts: readonly string[]): string | undefined {
  const missing = hosts.find((host) => !(isIP(host) ? own.checkIP(host) : own.checkHost(host)));
  if (missing === undefined) return undefined;
  return (
    `does not cover ${missing}, which this service advertises. It covers ${hostsOf(own).join(', ') || 'no host'}. ` +
    `Advertise one of those, or run ${RENEW} with --hosts ${missing}.`
  );
}

function trustProblem(chain: X509Certificate[], authorities: X509Certificate[]): string | undefined {
  const isSigned = (each: X509Certificate) => authorities.some(({ publicKey }) => each.verify(publicKey));
  if (chain.some(isSigned)) return undefined;
  return 'was not signed by an authority in --tls-ca. Any intermediate certificates must follow it in its file.';
}

function certificatesIn(pem: string): X509Certificate[] {
  const blocks = pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];
  return blocks.map((block) => new X509Certificate(block));
}
