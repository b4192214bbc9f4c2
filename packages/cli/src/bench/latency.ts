import { createHistogram, type RecordableHistogram } from 'node:perf_hooks';
import { sleep } from '@tailrace/platform';
import type { BenchRun } from './run.js';

export interface Percentiles {
  readonly p50: number;
  readonly p99: number;
  readonly p999: number;
  readonly max: number;
}

export interface Latency {
  readonly acknowledgedMs: Percentiles;
  readonly endToEndMs: Percentiles;
}

/** Each value starts with the time of its send. */
export async function measureLatency(run: BenchRun, count: number, perSecond: number): Promise<Latency> {
  const acknowledged = createHistogram();
  const endToEnd = createHistogram();
  await Promise.all([receive(run, count, endToEnd), sendSteadily(run, count, perSecond, acknowledged)]);
  return { acknowledgedMs: percentilesOf(acknowledged), endToEndMs: percentilesOf(endToEnd) };
}

/** Sends never wait for earlier ones, so a stall in the cluster counts for every record that was due during it. */
async function sendSteadily(run: BenchRun, count: number, perSecond: number, histogram: RecordableHistogram) {
  const { topic, producer, payloads, clock, signal } = run;
  const startMs = clock.monotonic();
  let last: Promise<void> | undefined;
  for (let sent = 0; sent < count; sent++) {
    const waitMs = startMs + (sent * 1000) / perSecond - clock.monotonic();
    if (waitMs > 0) await sleep(clock, waitMs, signal);
    else await producer.ready({ signal });

    const sentMs = clock.monotonic();
    const value = payloads[sent % payloads.length] as Buffer;
    value.writeDoubleLE(sentMs);
    last = producer
      .send({ topic, value })
      .then(() => record(histogram, clock.monotonic() - sentMs), run.fail);
  }
  await Promise.all([last, producer.flush({ signal })]);
}

async function receive(run: BenchRun, count: number, histogram: RecordableHistogram) {
  const { consumer, clock, signal } = run;
  for await (const batch of consumer.batches({ signal })) {
    const nowMs = clock.monotonic();
    for (const { value } of batch) if (value) record(histogram, nowMs - value.readDoubleLE());
    run.done += batch.length;
    if (run.done >= count) return;
  }
}

/** A histogram takes whole numbers from 1, so it counts microseconds. */
function record(histogram: RecordableHistogram, elapsedMs: number): void {
  histogram.record(Math.max(1, Math.round(elapsedMs * 1000)));
}

function percentilesOf(histogram: RecordableHistogram): Percentiles {
  const at = (percentile: number) => histogram.percentile(percentile) / 1000;
  return { p50: at(50), p99: at(99), p999: at(99.9), max: at(100) };
}
