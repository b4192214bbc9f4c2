import { Simulation } from '@tailrace/platform/simulated';
import { expect, test, vi } from 'vitest';
import { BrokerMonitor } from './broker-monitor.js';

const WELL = { isStalled: async () => false, samples: async () => [] };

function monitorOf(...shards) {
  const simulation = new Simulation(1);
  const monitor = new BrokerMonitor(7, simulation.clock, { isAnswered: true });
  for (const shard of shards) monitor.addShard(shard);
  const verdicts = () => simulation.run(Promise.all([monitor.whyNotLive(), monitor.whyNotReady()]));
  return { simulation, monitor, verdicts };
}

test('a broker is ready only while it serves and is not fenced, and live throughout', async () => {
  const { monitor, verdicts } = monitorOf(WELL);
  expect(await verdicts()).toEqual([undefined, 'Broker 7 is recovering its logs.']);
  monitor.enter('serving');
  monitor.hear({ brokers: [{ id: 8, live: false }] });
  expect(await verdicts()).toEqual([undefined, undefined]);
  monitor.hear({ brokers: [{ id: 7, live: false }] });
  monitor.hear({ brokers: [] });
  expect(await verdicts()).toEqual([undefined, 'Broker 7 has been fenced by the controller.']);
  monitor.hear({ brokers: [{ id: 7, live: true }] });
  expect(await verdicts()).toEqual([undefined, undefined]);
  monitor.enter('stopping');
  monitor.enter('serving');
  expect(await verdicts()).toEqual([undefined, 'Broker 7 is stopping.']);
});

test('a stalled disk fails both checks, but not during recovery', async () => {
  const { monitor, verdicts } = monitorOf(WELL, { ...WELL, isStalled: async () => true });
  expect((await verdicts())[0]).toBeUndefined();
  monitor.enter('serving');
  expect(await verdicts()).toEqual(
    Array(2).fill('Shard 1 of broker 7 waits for a disk that makes no progress.'),
  );
});

test('calls do not pile up behind a shard that does not answer', async () => {
  const hang = vi.fn(() => new Promise(() => {}));
  const { simulation, monitor } = monitorOf({ isStalled: hang, samples: hang });
  monitor.enter('serving');
  await simulation.run(monitor.samples());
  const lateAtMs = simulation.clock.monotonic();
  for (let scrapes = 0; scrapes < 100; scrapes++) await simulation.run(monitor.samples());
  expect(hang).toHaveBeenCalledTimes(2);
  expect(simulation.clock.monotonic()).toBe(lateAtMs);
});
