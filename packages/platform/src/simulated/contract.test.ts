import { expect } from 'vitest';
import type { RunScenario } from '../contract.fixture.js';
import { describeDiskContract } from '../disk-contract.fixture.js';
import { describeNetworkContract } from '../network-contract.fixture.js';
import { oneMachine } from './simulation.fixture.js';

const onSeveralSeeds: RunScenario = async (scenario) => {
  for (let seed = 0; seed < 3; seed++) {
    const { simulation, machine, drive, process } = oneMachine(seed);
    await simulation.run(process.disk.makeFolder('/data').then(() => scenario(process, '/data')));
    await simulation.runFor(10_000);
    expect([drive.openFiles, drive.openViews, machine.openSockets]).toEqual([0, 0, 0]);
  }
};

describeDiskContract(onSeveralSeeds);
describeNetworkContract(onSeveralSeeds);
