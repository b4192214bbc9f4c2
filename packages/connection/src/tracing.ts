import { createRequire } from 'node:module';
import type { Context, TextMapGetter } from '@opentelemetry/api';
import type { Header, HeaderInput, HeadersInput } from '@tailrace/records';

type Api = typeof import('@opentelemetry/api');

/** Where every copy of OpenTelemetry's API keeps what the application has registered. */
const REGISTRY = Symbol.for('opentelemetry.js.api.1');

const HEADER_GETTER: TextMapGetter<readonly Header[]> = {
  keys: (headers) => headers.map(({ key }) => key),
  get: (headers, name) => headers.findLast(({ key }) => key === name)?.value?.toString(),
};

/** Carries OpenTelemetry's context in records' headers. */
export interface Tracing {
  /** Adds the active context. Headers that have one of their own, or are not valid, are returned as they are. */
  inject(headers: HeadersInput | undefined): HeadersInput | undefined;
  /** Runs `work` in the context that the headers carry, which is the empty one if they carry none. */
  within<Result>(headers: readonly Header[], work: () => Result): Result;
  /** Makes a callback run in the context that is active now. */
  bind<Callback>(callback: Callback): Callback;
}

let tracing: Tracing | undefined;

/** Undefined until the application has registered a propagator. Until then the API is not even loaded. */
export function currentTracing(): Tracing | undefined {
  if (!(globalThis as { [REGISTRY]?: { propagation?: unknown } })[REGISTRY]?.propagation) return undefined;
  tracing ??= new ApiTracing(createRequire(import.meta.url)('@opentelemetry/api'));
  return tracing;
}

class ApiTracing implements Tracing {
  readonly #api: Api;
  /** A context never changes, and many records in a row have the same. */
  #lastContext: Context | undefined;
  #lastHeaders: readonly HeaderInput[] = [];

  constructor(api: Api) {
    this.#api = api;
  }

  inject(headers: HeadersInput | undefined): HeadersInput | undefined {
    const added = this.#activeHeaders();
    if (added.length === 0) return headers;
    if (headers === undefined) return added;
    const own = listOf(headers);
    if (!own || own.some((header) => added.some(({ key }) => key === header?.key))) return headers;
    return [...own, ...added];
  }

  within<Result>(headers: readonly Header[], work: () => Result): Result {
    const { context, propagation, ROOT_CONTEXT } = this.#api;
    return context.with(propagation.extract(ROOT_CONTEXT, headers, HEADER_GETTER), work);
  }

  bind<Callback>(callback: Callback): Callback {
    const { context } = this.#api;
    return context.bind(context.active(), callback);
  }

  #activeHeaders(): readonly HeaderInput[] {
    const active = this.#api.context.active();
    if (active !== this.#lastContext) {
      const headers: HeaderInput[] = [];
      this.#api.propagation.inject(active, headers, { set: (list, key, value) => list.push({ key, value }) });
      this.#lastContext = active;
      this.#lastHeaders = headers;
    }
    return this.#lastHeaders;
  }
}

function listOf(headers: HeadersInput): readonly HeaderInput[] | undefined {
  if (Array.isArray(headers)) return headers;
  if (typeof headers !== 'object' || headers === null || Symbol.iterator in headers) return undefined;
  return Object.entries(headers).map(([key, value]) => ({ key, value }));
}
