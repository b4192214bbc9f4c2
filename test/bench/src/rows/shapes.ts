import type { Compression } from '../drivers/commands.js';
import { consumingOf, producingOf, type Shape, ShapeSurvey } from '../experiments/shape-survey.js';
import { jsonRecords, textRecords, withHeaders } from '../payloads/generate.js';
import type { SystemName } from '../systems.js';
import { JSON_LZ4, LARGE, SMALL } from '../workloads.js';
import type { Row } from './row.js';

const KiB = 2 ** 10;
const MiB = 2 ** 20;
const FIRST_NUMBER = 20;

/** A shape, and the systems that are held beside Tailrace's `send` and `batches`. */
interface Line extends Omit<Shape, 'name'> {
  readonly title: string;
  readonly writers: readonly SystemName[];
  /** Without them, reading is not timed. */
  readonly readers?: readonly SystemName[];
}

const JAVA: readonly SystemName[] = ['tailrace-java', 'kafka'];
const COMMON = { writers: ['tailrace-many', ...JAVA], readers: JAVA } as const;
const WITH_STREAMS = {
  writers: [...COMMON.writers, 'tailrace-stream'],
  readers: [...COMMON.readers, 'tailrace-stream', 'tailrace-run'],
} as const;
const WITH_CLI = {
  writers: [...WITH_STREAMS.writers, 'tailrace-cli'],
  readers: [...WITH_STREAMS.readers, 'tailrace-cli'],
} as const;

function sized(title: string, count: number, valueBytes: number): Line {
  const tunedAs = valueBytes < KiB ? SMALL : LARGE;
  return {
    ...SMALL,
    ...COMMON,
    title,
    payload: () => textRecords(count, valueBytes),
    tunedAs,
    depth: 'valueEnds',
  };
}

function compressed(compression: Compression): Line {
  const title = `300-byte JSON, ${compression === 'none' ? 'uncompressed' : compression}`;
  const tunedAs = compression === 'none' ? SMALL : JSON_LZ4;
  return { ...JSON_LZ4, ...COMMON, title, compression, tunedAs, depth: 'valueEnds' };
}

const LINES: readonly Line[] = [
  sized('10 bytes', 65_536, 10),
  { ...sized('100 bytes', 65_536, 100), ...WITH_CLI },
  sized('10 KiB', 2048, 10 * KiB),
  { ...sized('100 KiB', 256, 100 * KiB), ...WITH_CLI },
  {
    ...sized('1 MiB', 64, MiB),
    // Kafka's limits are just too low for a value of this size.
    topicConfig: { 'max.message.bytes': `${2 * MiB}` },
    producerSettings: { 'max.request.size': 16 * MiB },
  },
  { ...sized('100-byte strings', 65_536, 100), form: 'string', depth: 'stringEnds' },
  {
    ...compressed('none'),
    ...WITH_STREAMS,
    title: '300-byte JSON, as objects',
    payload: () => jsonRecords(16_384),
    form: 'json',
    depth: 'userId',
  },
  {
    ...sized('100 bytes, four headers', 16_384, 100),
    payload: () => withHeaders(textRecords(16_384, 100)),
    depth: 'headerEnds',
  },
  ...(['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const).map(compressed),
  {
    ...SMALL,
    title: '100 bytes, each send awaited',
    // A producer first sends all of it, which compiles the code that runs once for each request.
    payload: () => textRecords(2048, 100),
    tunedAs: SMALL,
    depth: 'valueEnds',
    producerSettings: { call: 'awaited', 'linger.ms': 0 },
    writers: [...JAVA, 'kafka-synced'],
  },
];

const SHAPES = LINES.map((line) => ({ ...line, name: line.title.replaceAll(/\W+/g, '-') }));
const experiment = new ShapeSurvey(SHAPES);

export const SHAPE_ROWS: readonly Row[] = SHAPES.flatMap((line, index) => {
  const row = (measurement: string, others: readonly SystemName[]): Row => ({
    number: `${FIRST_NUMBER + index}`,
    title: line.title,
    experiment,
    measurement,
    system: 'tailrace',
    metric: 'recordsPerSecond',
    against: others.map((system) => ({ system })),
  });
  return [
    row(producingOf(line), line.writers),
    ...(line.readers ? [row(consumingOf(line), line.readers)] : []),
  ];
});
