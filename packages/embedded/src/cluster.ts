/** A controller and its brokers, running in this process. */
export interface Cluster extends AsyncDisposable {
  /** One `host:port` for each broker, in order of id: what clients take as `brokers`. */
  readonly brokers: string[];
  /** The admin API's `host:port`. */
  readonly admin: string;
  /** Resolves after `close`. Rejects when a broker or the controller fails; the cluster still needs closing then. */
  readonly stopped: Promise<void>;
  /** Stops a broker cleanly and keeps its data. Ids start at 1. */
  stopBroker(id: number): Promise<void>;
  /** Starts a stopped broker again, on the same port. */
  startBroker(id: number): Promise<void>;
  /** Starts one more broker, and gives its id. Replicas then move onto it by themselves. */
  addBroker(): Promise<number>;
  /** Stops everything, and removes the data if its folder is a temporary one. */
  close(): Promise<void>;
}
