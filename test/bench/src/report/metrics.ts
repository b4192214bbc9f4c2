const THREE_DIGITS = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

/** For each metric, the unit that it is shown in and that unit's size. */
const UNITS = {
  records: { size: 1, suffix: '' },
  seconds: { size: 1, suffix: ' s' },
  recordsPerSecond: { size: 1e6, suffix: ' M/s' },
  payloadBytesPerSecond: { size: 1e6, suffix: ' MB/s' },
  brokerCpuPerMillion: { size: 1, suffix: ' s' },
  clientCpuPerMillion: { size: 1, suffix: ' s' },
  otherCpuPerMillion: { size: 1, suffix: ' s' },
  brokerPeakRssBytes: { size: 2 ** 20, suffix: ' MiB' },
  diskBytesPerPayloadByte: { size: 1, suffix: '' },
  segmentRolls: { size: 1, suffix: '' },
  offeredPerSecond: { size: 1, suffix: '/s' },
  receivedPerSecond: { size: 1, suffix: '/s' },
  p50Seconds: { size: 1e-3, suffix: ' ms' },
  p90Seconds: { size: 1e-3, suffix: ' ms' },
  p99Seconds: { size: 1e-3, suffix: ' ms' },
  p999Seconds: { size: 1e-3, suffix: ' ms' },
  maxSeconds: { size: 1e-3, suffix: ' ms' },
  memoryBytes: { size: 2 ** 20, suffix: ' MiB' },
  diskBytes: { size: 2 ** 30, suffix: ' GiB' },
  count: { size: 1, suffix: '' },
  startSeconds: { size: 1, suffix: ' s' },
  pauseSeconds: { size: 1, suffix: ' s' },
  clientErrors: { size: 1, suffix: '' },
  handledPerSecond: { size: 1, suffix: '/s' },
  transactionsPerSecond: { size: 1, suffix: '/s' },
  waitSeconds: { size: 1e-3, suffix: ' ms' },
  clientLateGrowthBytes: { size: 2 ** 20, suffix: ' MiB' },
  clientGrowthBytes: { size: 2 ** 20, suffix: ' MiB' },
  brokerCores: { size: 0.01, suffix: '% of a core' },
};

export type MetricName = keyof typeof UNITS;
export type Metrics = Partial<Record<MetricName, number>>;

export function isMoreBetter(metric: MetricName): boolean {
  return metric.endsWith('PerSecond');
}

/** In the metric's unit, without naming it. */
export function formatAmount(metric: MetricName, value: number): string {
  return THREE_DIGITS.format(Number((value / UNITS[metric].size).toFixed(4)));
}

export function formatMetric(metric: MetricName, value: number): string {
  return formatAmount(metric, value) + UNITS[metric].suffix;
}
