import { Connection, ConnectionPool } from '@tailrace/connection';
import { TailraceError } from '@tailrace/errors';
import { formatAddress, type Platform, parseAddress } from '@tailrace/platform';
import type { ClusterView, DataCall, Partition } from '@tailrace/rpc';
import { withDeadline } from './deadline.js';

const CONNECT_TIMEOUT_MS = 2000;
const REQUEST_TIMEOUT_MS = 5000;

/** Stands for the address of this shard. */
const HERE = '';

export interface LinkContext {
  readonly platform: Pick<Platform, 'clock' | 'random' | 'network'>;
  readonly cluster: ClusterView;
  readonly brokerId: number;
  readonly shard: number;
}

/** Makes one kind of call to the leaders of partitions. Kinds share no connection, so none can wait behind another. */
export class ShardLinks<Request, Response> {
  readonly #context: LinkContext;
  readonly #call: DataCall<Request, Response>;
  readonly #serveHere: (request: Request) => Promise<Response>;
  readonly #pool = new ConnectionPool((address) => this.#dial(address));
  readonly #connections = new Map<string, Connection>();
  #isClosed = false;

  constructor(
    context: LinkContext,
    call: DataCall<Request, Response>,
    serveHere: (request: Request) => Promise<Response>,
  ) {
    this.#context = context;
    this.#call = call;
    this.#serveHere = serveHere;
  }

  /** Undefined while the partition has no leader. */
  leaderOf({ leader, replicas }: Partition): string | undefined {
    const { cluster, brokerId, shard } = this.#context;
    const replica = replicas.find((each) => each.brokerId === leader);
    if (!replica) return undefined;
    if (leader === brokerId && replica.shard === shard) return HERE;
    const address = cluster.brokers.get(leader)?.shards[replica.shard]?.main;
    return address && formatAddress(address);
  }

  async call(address: string, request: Request): Promise<Response> {
    if (address !== HERE) return (await this.#pool.get(address)).call(this.#call, request);
    return withDeadline(this.#context.platform.clock, REQUEST_TIMEOUT_MS, (due) =>
      Promise.race([this.#serveHere(request), due.then(timeOut)]),
    );
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.#connections.values()) connection.close(stopping());
  }

  async #dial(address: string): Promise<Connection> {
    if (this.#isClosed) throw stopping();
    const { platform } = this.#context;
    const settings = { platform, connectTimeoutMs: CONNECT_TIMEOUT_MS, requestTimeoutMs: REQUEST_TIMEOUT_MS };
    const onClose = () => this.#connections.delete(address);
    const connection = await Connection.open(parseAddress(address), settings, { onClose });
    this.#connections.set(address, connection);
    if (this.#isClosed) connection.close(stopping());
    return connection;
  }
}

function timeOut(): never {
  throw new TailraceError('TIMEOUT', `It did not answer within ${REQUEST_TIMEOUT_MS} ms.`);
}

function stopping(): TailraceError {
  return new TailraceError('UNAVAILABLE', 'The broker is stopping.');
}
