import { join } from 'node:path';
import { startDriver } from '../harness/driver.js';
import type { Lab, Program } from '../harness/lab.js';
import { freePorts, LOOPBACK } from '../harness/ports.js';
import { DRIVERS, REPOSITORY } from '../paths.js';
import type { Deployment } from './product.js';

const CLI = join(REPOSITORY, 'packages/cli/bin/tailrace.cjs');

/** With a profile folder, each thread of both processes leaves a CPU profile there when it ends. */
export async function deployTailrace(lab: Lab, profileFolder: string | undefined): Promise<Deployment> {
  const { port, adminPort } = await freePorts('port', 'adminPort');
  const dataFolder = join(lab.folder, 'tailrace');
  const node = (role: string, ...args: string[]): Program => ({
    name: `Tailrace's ${role}`,
    command: [
      process.execPath,
      ...(profileFolder ? ['--cpu-prof', `--cpu-prof-dir=${join(profileFolder, role)}`] : []),
      ...args,
    ],
    stopSignal: profileFolder ? 'SIGTERM' : 'SIGKILL',
  });

  const driver = startDriver(lab, node('client', join(DRIVERS, 'tailrace-driver.js'), `${LOOPBACK}:${port}`));
  await driver.call('load', {});
  const launchedAtMs = performance.now();
  const { pid } = lab.start(
    node('server', CLI, 'dev', `--port=${port}`, `--admin-port=${adminPort}`, `--data=${dataFolder}`),
  );
  return { driver, brokerPid: pid, port, launchedAtMs, dataFolder };
}
