import type { TlsOptions } from '@tailrace/platform';

export const DEFAULT_SERVICE_NAME = 'tailrace-service';

/** How a broker or controller is secured. Plain data, since it crosses to other threads. */
export interface ServiceSecurity {
  /** The service's own certificate, and the authorities of other services' and of users' certificates. */
  readonly tls: TlsOptions;
  /** The common name in the certificate of every broker and controller. */
  readonly serviceName: string;
  /** Without it connections are only encrypted, and everyone may do everything. */
  readonly authenticates: boolean;
  /** Refuses the handshake of a client that has no certificate. */
  readonly requiresClientCertificate: boolean;
}
