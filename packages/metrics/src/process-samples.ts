import { X509Certificate } from 'node:crypto';
import type { TlsCredentials } from '@tailrace/platform/tls';
import { type Sample, samplesOf } from './samples.js';

export function processSamples(credentials: TlsCredentials | undefined): Sample[] {
  const { user, system } = process.cpuUsage();
  const cert = credentials?.current.pem.cert;
  return samplesOf(
    {},
    {
      process_cpu_seconds_total: (user + system) / 1e6,
      process_resident_memory_bytes: process.memoryUsage.rss(),
      process_start_time_seconds: Math.round(performance.timeOrigin / 1000),
      tailrace_certificate_expiry_timestamp_seconds: cert
        ? Date.parse(new X509Certificate(cert).validTo) / 1000
        : undefined,
    },
  );
}
