import { currentTracing } from '@tailrace/connection';
import type { Header } from '@tailrace/records';

/** Runs `work` in the OpenTelemetry context in which the record was sent, as `run` does for its handler. */
export function withTraceContext<Result>(
  record: { readonly headers: readonly Header[] },
  work: () => Result,
): Result {
  const tracing = currentTracing();
  return tracing ? tracing.within(record.headers, work) : work();
}
