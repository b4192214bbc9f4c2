import { createFile } from '../contract.fixture.js';
import { type SimulatedProcess, Simulation } from './index.js';

export function oneMachine(seed = 1) {
  const simulation = new Simulation(seed);
  const machine = simulation.machine('a');
  return { simulation, machine, drive: machine.drive, process: machine.start() };
}

/** Every distinct outcome of a scenario over many seeds, sorted. */
export async function outcomes(
  scenario: (world: ReturnType<typeof oneMachine>) => Promise<string>,
  seeds = 200,
) {
  const seen = new Set<string>();
  for (let seed = 0; seed < seeds; seed++) {
    const world = oneMachine(seed);
    seen.add(await world.simulation.run(scenario(world)));
  }
  return [...seen].sort();
}

/** An open file in the root folder whose name and content are on the disk. */
export async function durableFile(process: SimulatedProcess, path: string, content: Buffer | string) {
  const file = await createFile(process, path, content);
  await file.sync();
  await process.disk.syncFolder('/');
  return file;
}
