import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { startDriver } from '../harness/driver.js';
import type { Lab } from '../harness/lab.js';
import { freePorts } from '../harness/ports.js';
import { Server } from '../harness/server.js';
import { DRIVERS } from '../paths.js';
import type { Deployment } from './product.js';

export async function deployCeiling(lab: Lab): Promise<Deployment> {
  const [port] = (await freePorts(1)) as [number];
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
  const sink = new Server(lab, { name: "the ceiling's sink", command: node('ceiling-sink.js') }, port);
  return { driver, brokers: [sink], coordinators: [], launchedAtMs, dataFolder };
}
