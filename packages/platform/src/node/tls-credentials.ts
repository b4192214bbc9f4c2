import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf, TailraceError } from '@tailrace/errors';
import type { TlsOptions } from '../tls.js';
import { nodeClock } from './clock.js';

/** The files are read at a new connection, and no more often than this. */
const REREAD_AFTER_MS = 1000;
const PARTS = ['ca', 'cert', 'key'] as const;

export type Pem = { readonly [Part in (typeof PARTS)[number]]?: string };

export interface LoadedCredentials {
  readonly pem: Pem;
  readonly options: SecureContextOptions;
  readonly context: SecureContext;
}

/** Hears of changed files. With an error, the earlier ones stay in use. */
export type OnReload = (error: Error | undefined) => void;

/** Certificates that follow their files. It has no timer or watcher, so it needs no closing. */
export class TlsCredentials {
  readonly #options: TlsOptions;
  readonly #onReload: OnReload | undefined;
  #loaded: LoadedCredentials;
  #readAtMs = nodeClock.monotonic();
  #lastFailure: string | undefined;

  /** Fails with `INVALID_ARGUMENT`. */
  constructor(options: TlsOptions, onReload?: OnReload) {
    this.#options = options;
    this.#onReload = onReload;
    this.#loaded = load(read(options));
  }

  /** The same object until a file changes. */
  get current(): LoadedCredentials {
    if (nodeClock.monotonic() - this.#readAtMs >= REREAD_AFTER_MS) this.#reread();
    return this.#loaded;
  }

  #reread(): void {
    this.#readAtMs = nodeClock.monotonic();
    try {
      const pem = read(this.#options);
      if (PARTS.some((part) => pem[part] !== this.#loaded.pem[part])) {
        this.#loaded = load(pem);
        this.#onReload?.(undefined);
      }
      this.#lastFailure = undefined;
    } catch (error) {
      if (messageOf(error) !== this.#lastFailure) this.#onReload?.(error as Error);
      this.#lastFailure = messageOf(error);
    }
  }
}

function read(options: TlsOptions): Pem {
  const pem: Record<string, string> = {};
  for (const part of PARTS) {
    const [text, file] = [options[part], options[`${part}File`]];
    if (text !== undefined && file !== undefined) throw invalid(`Give ${part} or ${part}File, and not both.`);
    const content = file === undefined ? text : readPart(part, file);
    if (content === undefined) continue;
    // Decoding drops a byte-order mark.
    pem[part] = new TextDecoder().decode(Buffer.from(content));
    if (!pem[part].includes('-----BEGIN ')) throw invalid(`The ${part} is not in PEM format.`);
  }
  if ((pem.cert === undefined) !== (pem.key === undefined)) throw invalid('Give both a cert and its key.');
  return pem;
}

function readPart(part: string, file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (cause) {
    // The error repeats the path, which may be a key that was given in the wrong place.
    const reason = file.includes('-----') ? 'it is PEM text, and not a path' : messageOf(cause);
    throw invalid(`The ${part} file cannot be read: ${reason}.`);
  }
}

function load(pem: Pem): LoadedCredentials {
  try {
    // OpenSSL skips an authority that it cannot parse.
    if (pem.ca !== undefined) new X509Certificate(pem.ca);
    const options = { ...pem, minVersion: 'TLSv1.2' } as const;
    return { pem, options, context: createSecureContext(options) };
  } catch (cause) {
    throw invalid(`The certificates cannot be used: ${messageOf(cause)}.`);
  }
}

function invalid(message: string): TailraceError {
  return new TailraceError('INVALID_ARGUMENT', `TLS: ${message}`);
}
