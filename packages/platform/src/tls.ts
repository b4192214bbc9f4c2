/** Each of the three is given as PEM text or as a file. Files are read again when they change. */
export interface TlsOptions {
  /** The authorities to trust. A client trusts the system's by default, and a server none. */
  readonly ca?: string | Buffer | undefined;
  readonly caFile?: string | undefined;
  /** This side's certificate, followed by any intermediate ones. */
  readonly cert?: string | Buffer | undefined;
  readonly certFile?: string | undefined;
  readonly key?: string | Buffer | undefined;
  readonly keyFile?: string | undefined;
}

/** What a handshake showed. */
export interface TlsPeer {
  /** The common name of a certificate that a trusted authority signed. Undefined when the peer showed none. */
  readonly name: string | undefined;
}
