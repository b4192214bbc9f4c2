import type { TlsOptions } from '@tailrace/platform';
import { DEFAULT_SERVICE_NAME, type ServiceSecurity } from '@tailrace/security';
import type { Cluster, IssuedCertificate } from './cluster.js';
import type { SecurityOptions } from './options.js';

/** The authority is never stored, so nothing that it signs is of use after this process. */
const CERTIFICATE_DAYS = 3650;

/** What the services and the clients of a secured cluster are given. */
export interface ClusterSecurity {
  readonly service: ServiceSecurity;
  readonly firstUser: { readonly name: string; readonly password: string } | undefined;
  readonly client: Omit<Cluster['clientOptions'], 'brokers'>;
  /** Undefined when the certificates are the caller's own. */
  readonly issue: Issue | undefined;
}

type Issue = (name: string, hosts?: string[]) => Promise<IssuedCertificate>;

export async function secureCluster(options: SecurityOptions, host: string): Promise<ClusterSecurity> {
  const { user, password, serviceName = DEFAULT_SERVICE_NAME } = options;
  const { authenticates = true, requiresClientCertificate = false } = options;
  const auth = user === undefined || password === undefined ? undefined : { user, password };

  const issue = options.tls ? undefined : await newAuthority();
  const tls: TlsOptions = options.tls ?? (await (issue as Issue)(serviceName, [host, 'localhost']));
  const own = requiresClientCertificate && auth ? await issue?.(auth.user) : undefined;
  return {
    service: { tls, serviceName, authenticates, requiresClientCertificate },
    firstUser: auth && { name: auth.user, password: auth.password },
    client: {
      tls: own ?? (tls.caFile === undefined ? { ca: tls.ca } : { caFile: tls.caFile }),
      ...(authenticates && auth && { auth }),
    },
    issue,
  };
}

async function newAuthority(): Promise<Issue> {
  // The library is slow to load, and most clusters have no use for it.
  const { createAuthority, issueCertificate } = await import('@tailrace/certificates');
  const authority = await createAuthority('Tailrace embedded cluster');
  return async (name, hosts) => ({
    ca: authority.cert,
    ...(await issueCertificate(authority, { name, hosts, days: CERTIFICATE_DAYS })),
  });
}
