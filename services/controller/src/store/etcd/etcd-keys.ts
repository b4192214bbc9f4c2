export interface EtcdKeys {
  /** The active controller's address, on a lease. Its create revision is that controller's fencing token. */
  readonly leader: Buffer;
  /** The id of the last transaction that was applied. */
  readonly lastWrite: Buffer;
  /** The store's entries lie under this prefix, and before `entriesEnd`. */
  readonly entries: string;
  readonly entriesEnd: Buffer;
}

export function etcdKeys(prefix: string): EtcdKeys {
  return {
    leader: Buffer.from(`${prefix}/leader`),
    lastWrite: Buffer.from(`${prefix}/last-write`),
    entries: `${prefix}/metadata/`,
    // "0" follows "/".
    entriesEnd: Buffer.from(`${prefix}/metadata0`),
  };
}
