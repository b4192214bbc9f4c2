import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { startDriver } from '../harness/driver.js';
import type { Lab } from '../harness/lab.js';
import { freePorts } from '../harness/ports.js';
import { DRIVERS } from '../paths.js';
import type { Deployment } from './product.js';

export async function deployCeiling(lab: Lab): Promise<Deployment> {
  const { port } = await freePorts('port');
  const dataFolder = join(lab.folder, 'ceiling');
  await mkdir(dataFolder);
  const node = (script: string) => [
    process.execPath,
    join(DRIVERS, script),
    `${port}`,
    join(dataFolder, 'sink'),
  ];

  const driver = startDriver(lab, { name: "the ceiling's client", command: node('ceiling-driver.js') });
  await driver.call('load', {});
  const launchedAtMs = performance.now();
  const { pid } = lab.start({ name: "the ceiling's sink", command: node('ceiling-sink.js') });
  return { driver, brokerPid: pid, port, launchedAtMs, dataFolder };
}
