// The `tailrace` command at one end of a pipe. Every call starts a new process, and its time includes that.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { invariant } from '@tailrace/errors';
import { CLI } from '../paths.js';
import { Tallier } from '../payloads/checksum.js';
import { fromLines, KEY_SEPARATOR, toLines } from '../payloads/lines.js';
import type { PayloadRecord } from '../payloads/payload-file.js';
import { Circle, stepsOf } from './circle.js';
import { type Client, type Input, type Output, secondsSince, type Timed } from './commands.js';

/** `seconds` rejects if the command fails, which ends the process and so the run. */
function start(brokers: string[], args: string[]) {
  const startMs = performance.now();
  const flags = [`--brokers=${brokers}`, `--key-separator=${KEY_SEPARATOR}`];
  const child = spawn(process.execPath, [CLI, ...args, ...flags], { stdio: ['pipe', 'pipe', 'inherit'] });
  const seconds = once(child, 'close').then(([code]) => {
    invariant(code === 0, `tailrace ${args[0]} succeeds`);
    return secondsSince(startMs);
  });
  return { child, seconds };
}

export class CliSender {
  readonly #brokers: string[];
  readonly #args: string[];
  readonly #circle: Circle<{ length: number; lines: Buffer }>;

  constructor({ brokers }: Client, { topic, compression }: Input<'openProducer'>, payload: PayloadRecord[]) {
    this.#brokers = brokers;
    this.#args = ['produce', topic, `--compression=${compression}`];
    this.#circle = new Circle(
      stepsOf(payload).map((step) => ({ length: step.length, lines: toLines(step) })),
    );
  }

  /** The command succeeds only when every line was acknowledged. */
  async produce(minimums: Input<'produce'>): Promise<Timed> {
    const { child, seconds } = start(this.#brokers, this.#args);
    let records = 0;
    for (const { length, lines } of this.#circle.until(minimums)) {
      if (!child.stdin.write(lines)) await once(child.stdin, 'drain');
      records += length;
    }
    child.stdin.end();
    return { records, seconds: await seconds };
  }

  /** No process outlives its call. */
  async close(): Promise<void> {}
}

/** The output is checked once the command has ended, so as not to take a core from it. */
export async function consumeByCli(
  { brokers }: Client,
  { topic, depth }: Input<'consume'>,
): Promise<Output<'consume'>> {
  const { child, seconds } = start(brokers, ['consume', topic, '--until-end']);
  const [chunks] = await Promise.all([child.stdout.toArray(), seconds]);
  const tallier = new Tallier(depth);
  for (const record of fromLines(chunks)) tallier.add(record);
  return { records: tallier.records, checksum: tallier.checksum, seconds: await seconds };
}
