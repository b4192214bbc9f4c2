import type { ClientOptions } from '@tailrace/connection';

/** In PEM. It is what clients take as `tls`. */
export interface IssuedCertificate {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

/** A controller and its brokers, running in this process. */
export interface Cluster extends AsyncDisposable {
  /** One `host:port` for each broker, in order of id: what clients take as `brokers`. */
  readonly brokers: string[];
  /** The admin API's `host:port`. */
  readonly admin: string;
  /** The `host:port` of `/metrics`, `/livez` and `/readyz`, given the option `metricsPort`. */
  readonly metrics: string | undefined;
  /** What a client needs to connect. In a secured cluster, it signs in as the first user. */
  readonly clientOptions: Pick<ClientOptions, 'tls' | 'auth'> & { readonly brokers: string[] };
  /** Resolves after `close`. Rejects when a broker or the controller fails; the cluster still needs closing then. */
  readonly stopped: Promise<void>;
  /** Stops a broker cleanly and keeps its data. Ids start at 1. */
  stopBroker(id: number): Promise<void>;
  /** Starts a stopped broker again, on the same port. */
  startBroker(id: number): Promise<void>;
  /** Starts one more broker, and gives its id. Replicas then move onto it by themselves. */
  addBroker(): Promise<number>;
  /** A client's certificate, signed by the authority that a secured cluster made for itself. */
  issueCertificate(name: string): Promise<IssuedCertificate>;
  /** Stops everything, and removes the data if its folder is a temporary one. */
  close(): Promise<void>;
}
