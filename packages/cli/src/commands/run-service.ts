import { abortable } from '@tailrace/platform';
import { shutdownSignal } from '../signals.js';

export interface RunningService {
  /** Rejects on a fatal fault. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Runs a service until a signal asks for a clean stop, or until it fails. */
export async function runService(start: (signal: AbortSignal) => Promise<RunningService>): Promise<void> {
  const signal = shutdownSignal();
  let service: RunningService | undefined;
  try {
    service = await start(signal);
    await abortable(service.stopped, signal);
  } catch (error) {
    if (error !== signal.reason) {
      // The fault is what the user needs to see, not what closing runs into because of it.
      await service?.close().catch(() => {});
      throw error;
    }
  }
  await service?.close();
}
