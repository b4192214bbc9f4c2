import { expect, test, vi } from 'vitest';
import { runService } from './run-service.js';

vi.mock('../signals.js', () => ({ shutdownSignal: () => new AbortController().signal }));

test('a fatal fault closes the service and is what the command fails with', async () => {
  const fault = new Error('the sync failed');
  const close = vi.fn(() => Promise.reject(new Error('closing failed too')));
  await expect(runService(async () => ({ stopped: Promise.reject(fault), close }))).rejects.toBe(fault);
  expect(close).toHaveBeenCalledOnce();
});
