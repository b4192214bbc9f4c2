import { expect } from 'vitest';

/**
 * Runs the workload once for each crash, cutting it off that many disk calls in, and then once more to its end. Gives
 * the calls that were interrupted.
 */
export async function crashRepeatedly(rig, workload, steps, crashes) {
  const interrupted = [];
  for (const { afterCalls, kind } of crashes) {
    const at = rig.drive.callCount + afterCalls;
    let armed = true;
    rig.drive.when(
      (call) => armed && call.number === at && interrupted.push(call) > 0,
      () => (kind === 'kill' ? rig.process.kill() : rig.machine.powerCut()),
    );
    const running = workload.run(steps);
    await rig.run(Promise.race([running, rig.process.killed]));
    armed = false;
  }
  await rig.run(workload.run(crashes.length === 0 ? steps : 0));
  expect(rig.failures).toEqual([]);
  expect(rig.drive.openFiles).toBe(0);
  return interrupted;
}
