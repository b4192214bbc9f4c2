import { TailraceError } from '@tailrace/errors';
import { HealthCheckResponse_ServingStatus, HealthDefinition } from '../generated/grpc/health/v1/health.js';
import { type ConnectOptions, connectService } from './client.js';

/** Fails unless the controller at the address says that it is serving. */
export async function checkHealth(
  address: string,
  timeoutMs: number,
  tls?: ConnectOptions['tls'],
): Promise<void> {
  const client = connectService(HealthDefinition, [address], { timeoutMs, connectTimeoutMs: timeoutMs, tls });
  const { status } = await client.check({ service: '' }).finally(client.close);
  if (status === HealthCheckResponse_ServingStatus.SERVING) return;
  throw new TailraceError(
    'UNAVAILABLE',
    `${address} is running, but knows of no active controller. Check etcd.`,
  );
}
