import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testAcrossProcesses } from '../child.fixture.js';
import { sleep } from '../clock.js';
import { createFile, onRealPlatform, temporaryFolder } from '../contract.fixture.js';
import { describeDiskContract } from '../disk-contract.fixture.js';
import { unreachable } from '../failures.js';
import { describeNetworkContract } from '../network-contract.fixture.js';
import { connectPeers } from '../peer.fixture.js';
import { type NodeSocket, nodeClock, nodeNetwork, nodePlatform } from './index.js';

describeDiskContract(onRealPlatform(nodePlatform));
describeNetworkContract(onRealPlatform(nodePlatform));
testAcrossProcesses(
  nodePlatform,
  `import { nodePlatform as platform } from '${new URL('../../dist/node/index.js', import.meta.url)}';`,
);

test('the sends of one tick share one write', async () => {
  const { client, server } = await connectPeers(nodeNetwork);
  const writev = vi.spyOn((client.socket as NodeSocket).stream, '_writev');
  await Promise.all([client.send('a', 'b'), client.send('c'), client.send('d')]);
  await server.receive(4);
  expect(writev.mock.calls.map(([chunks]) => chunks.length)).toEqual([4]);
  client.socket.destroy();
});

test('a closed file cannot reach the file that took its descriptor', async () => {
  const folder = await temporaryFolder();
  const closed = await createFile(nodePlatform, join(folder, 'a'), 'mine');
  const view = closed.view(4);
  await closed.close();
  const other = await createFile(nodePlatform, join(folder, 'b'), 'theirs');
  await expect(closed.read(Buffer.alloc(4), 0)).rejects.toThrow('after it is closed');
  await expect(closed.close()).rejects.toThrow('after it is closed');
  expect(() => view.uint32(0)).toThrow('after it is closed');
  await other.close();
});

test('a name with several addresses gives the cause for each', () => {
  const causes = new AggregateError([new Error('ECONNREFUSED ::1'), new Error('ECONNREFUSED 127.0.0.1')]);
  expect(unreachable({ host: 'localhost', port: 9092 }, causes).message).toBe(
    'Cannot connect to localhost:9092: ECONNREFUSED ::1, ECONNREFUSED 127.0.0.1',
  );
});

test('fake timers do not stop the clock', async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const start = nodeClock.monotonic();
  await sleep(nodeClock, 2);
  await new Promise<void>((resolve) => nodeClock.defer(resolve));
  expect(nodeClock.monotonic()).toBeGreaterThan(start);
  expect(nodeClock.now()).toBeGreaterThan(0);
});

test('a delay past 2^31 ms is waited out, and can be cancelled on the way', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  // The clock shuns the faked globals, so they are handed to it.
  vi.doMock('node:timers', () => ({ setTimeout, clearTimeout, setImmediate }));
  onTestFinished(() => vi.doUnmock('node:timers'));
  vi.resetModules();
  const { nodeClock: clock } = await import('./clock.js');
  const [kept, cancelled] = [vi.fn(), vi.fn()];
  clock.after(2 ** 33, kept);
  const timer = clock.after(2 ** 33, cancelled);
  vi.advanceTimersByTime(2 ** 33 - 1);
  expect(kept).not.toHaveBeenCalled();
  timer.cancel();
  vi.advanceTimersByTime(1);
  expect(kept).toHaveBeenCalledOnce();
  expect(cancelled).not.toHaveBeenCalled();
});
