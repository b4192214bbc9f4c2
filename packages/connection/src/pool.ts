import type { Connection } from './connection.js';

/** At most one connection for each address, opened when first asked for and again after it has closed. */
export class ConnectionPool {
  readonly #dial: (address: string) => Promise<Connection>;
  readonly #opening = new Map<string, Promise<Connection>>();
  readonly #opened = new Map<string, Connection>();

  /** Whoever provides `dial` also closes what it opened. */
  constructor(dial: (address: string) => Promise<Connection>) {
    this.#dial = dial;
  }

  /** The connection to the address, if one is open now. */
  peek(address: string): Connection | undefined {
    const connection = this.#opened.get(address);
    return connection?.isOpen ? connection : undefined;
  }

  get(address: string): Promise<Connection> {
    const open = this.peek(address);
    if (open) return Promise.resolve(open);
    const opening = this.#opening.get(address) ?? this.#open(address);
    this.#opening.set(address, opening);
    return opening;
  }

  async #open(address: string): Promise<Connection> {
    try {
      const connection = await this.#dial(address);
      this.#opened.set(address, connection);
      return connection;
    } finally {
      this.#opening.delete(address);
    }
  }
}
