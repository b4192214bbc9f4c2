// The ceiling's client: writes the payload's keys and values to a socket, end to end, with no framing.

import { open, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { invariant } from '@tailrace/errors';
import { hashEveryByte } from '../payloads/checksum.js';
import { type PayloadRecord, readPayloadFile } from '../payloads/payload-file.js';
import { secondsSince, serveCommands, type Timed } from './commands.js';

const MAX_UNSYNCED_BYTES = 256 * 2 ** 20;

const [port, path] = process.argv.slice(2) as [string, string];

class Sender {
  readonly circle: Buffer;
  readonly socket = connect(Number(port), '127.0.0.1');
  readonly #syncReports = createInterface({ input: this.socket })[Symbol.asyncIterator]();
  #sentBytes = 0;
  #syncedBytes = 0;

  constructor(readonly payload: readonly PayloadRecord[]) {
    this.circle = Buffer.concat(payload.flatMap(({ key, value }) => [key, value]));
  }

  async produce(minRecords: number, minSeconds: number): Promise<Timed> {
    const startMs = performance.now();
    let records = 0;
    while (records < minRecords || secondsSince(startMs) < minSeconds) {
      await new Promise((resolve) => this.socket.write(this.circle, resolve));
      this.#sentBytes += this.circle.length;
      records += this.payload.length;
      await this.#syncedUpTo(this.#sentBytes - MAX_UNSYNCED_BYTES);
    }
    await this.#syncedUpTo(this.#sentBytes);
    return { records, seconds: secondsSince(startMs) };
  }

  async #syncedUpTo(position: number): Promise<void> {
    while (this.#syncedBytes < position) {
      const report = await this.#syncReports.next();
      invariant(!report.done, 'the sink answers until the sender leaves');
      this.#syncedBytes = Number(report.value);
    }
  }
}

let sender: Sender;

/** The file holds no lengths, so it is cut into records by those of the payload. */
async function readBack() {
  const startMs = performance.now();
  const circle = Buffer.alloc(sender.circle.length);
  let position = 0;
  const view = ({ length }: Buffer) => {
    position += length;
    return circle.subarray(position - length, position);
  };
  const views = sender.payload.map(({ key, value }) => ({ key: view(key), value: view(value) }));

  await using file = await open(path);
  let records = 0;
  let checksum = 0;
  while ((await file.read(circle, 0, circle.length)).bytesRead === circle.length) {
    for (const { key, value } of views) checksum = (checksum + hashEveryByte(key, value)) | 0;
    records += views.length;
  }
  return { records, checksum, seconds: secondsSince(startMs) };
}

await serveCommands({
  load: async () => {},
  createTopic: async () => {},
  deleteTopic: () => rm(path),
  async openProducer({ payloadPath }) {
    sender = new Sender(await readPayloadFile(payloadPath));
  },
  produce: ({ minRecords, minSeconds }) => sender.produce(minRecords, minSeconds),
  async closeProducer() {
    sender.socket.end();
  },
  consume: readBack,
});
