import { mkdtemp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, type TestContext } from 'vitest';
import { eventually } from '../clients/native.js';
import { compileJava, javaCommand, LOG_WARNINGS } from '../harness/java.js';
import type { Lab } from '../harness/lab.js';
import { describeTransaction } from '../harness/wire.js';

export const APPLICATION = 'word-count';

/** For the requests that a frozen instance had already sent. */
const SETTLE_MS = 300;

const classes = await compileJava(join(import.meta.dirname, APPLICATION));

/** One process of the Streams application, with one thread. Its warnings are shown if the test fails. */
export async function startInstance(lab: Lab, address: string, test: TestContext) {
  const folder = await mkdtemp(join(lab.folder, 'instance-'));
  const flags = [LOG_WARNINGS, `-Djava.io.tmpdir=${folder}`];
  const { child, stop } = lab.start({
    name: APPLICATION,
    command: javaCommand('WordCount', [address, folder], { classes, flags }),
  });
  let log = '';
  child.stderr.on('data', (chunk) => {
    log += chunk;
  });
  test.onTestFailed(() => console.error(`${APPLICATION} reported:\n${log.slice(-10_000)}`));

  const identity = join(folder, APPLICATION, 'kafka-streams-process-metadata');
  const { processId } = await eventually(async () => JSON.parse(await readFile(identity, 'utf8')));
  const transaction = () => describeTransaction(address, `${APPLICATION}-${processId}-1`);
  const thaw = () => void child.kill('SIGCONT');

  async function expectCounting() {
    const open = await transaction();
    expect(open.transactionState).toBe('Ongoing');
    expect(open.topics.map(({ topic }) => topic)).toContain('counts');
    return open;
  }

  return {
    stop,
    thaw,
    transaction,

    /** Suspends it in a transaction that has written counts, and describes that. */
    freezeInTransaction: () =>
      eventually(async () => {
        await expectCounting();
        child.kill('SIGSTOP');
        await sleep(SETTLE_MS);
        return expectCounting().catch((error) => {
          thaw();
          throw error;
        });
      }),
  };
}
