// A thread that plays all the clients that misbehave, so that they do not delay the one that is measured.

import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import tls from 'node:tls';
import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { PROTOCOLS, type Requests, requestsFor, type Topic } from './requests.js';

const HOST = '127.0.0.1';
const MEASURING_PRODUCERS = 8;
const FLOODING_PRODUCERS = 100;
const HOGS_OF_EACH_KIND = 100;
/** A hog does not notice that it has been closed, so it starts again after this long. */
const HOG_LIFE_MS = 8000;
const DIALS_AT_ONCE = 50;

export interface CrowdSetup {
  readonly port: number;
  readonly ca: string | undefined;
  readonly flooded: Topic;
  readonly stored: Topic;
}

/** Each is answered with a number: connections still open for the first two, and else bytes a second taken. */
export type CrowdOrder =
  | { readonly kind: 'idle'; readonly count: number }
  | { readonly kind: 'count' }
  | { readonly kind: 'measure'; readonly seconds: number }
  | { readonly kind: 'overload'; readonly seconds: number; readonly bytesPerSecond: number };

const { port, ca, flooded, stored } = workerData as CrowdSetup;
const dialects = PROTOCOLS.map((protocol) => requestsFor(protocol, flooded, stored));
const idle: net.Socket[] = [];
const secureContext = tls.createSecureContext({ ca });

/** Half of them speak each protocol. */
function several<T>(count: number, client: (requests: Requests, index: number) => Promise<T>): Promise<T[]> {
  return Promise.all(
    Array.from({ length: count }, (_, index) => client(dialects[index % 2] as Requests, index)),
  );
}

async function dial({ opening }: Requests): Promise<net.Socket> {
  const socket = ca ? tls.connect({ host: HOST, port, secureContext }) : net.connect(port, HOST);
  await once(socket, ca ? 'secureConnect' : 'connect');
  // Being closed is what hogs are for.
  socket.on('error', () => {}).write(opening);
  return socket;
}

/** Gives the bytes a second that the broker took. A request that is due waits until the socket has taken the last. */
async function flood(producers: number, seconds: number, bytesPerSecond: number): Promise<number> {
  const startMs = performance.now();
  const over = sleep(seconds * 1000, false);
  let takenBytes = 0;
  await several(producers, async (requests, index) => {
    const { produce } = requests;
    const intervalMs = (produce.length * producers * 1000) / bytesPerSecond;
    const socket = (await dial(requests)).resume();
    for (let turn = index / producers; ; turn++) {
      const written = sleep(Math.max(0, startMs + turn * intervalMs - performance.now())).then(
        () => new Promise((resolve) => socket.write(produce, (error) => resolve(!error))),
      );
      if (!(await Promise.race([over, written]))) break;
      takenBytes += produce.length;
    }
    socket.destroy();
  });
  return takenBytes / seconds;
}

/** Writes, and then neither writes nor reads. */
async function hog(seconds: number, bytesOf: (requests: Requests) => Buffer): Promise<void> {
  const endMs = performance.now() + seconds * 1000;
  await several(HOGS_OF_EACH_KIND, async (requests) => {
    while (performance.now() < endMs) {
      const socket = (await dial(requests)).pause();
      socket.write(bytesOf(requests));
      await sleep(Math.max(0, Math.min(HOG_LIFE_MS, endMs - performance.now())));
      socket.destroy();
    }
  });
}

async function obey(order: CrowdOrder): Promise<number> {
  if (order.kind === 'measure') return flood(MEASURING_PRODUCERS, order.seconds, Infinity);
  if (order.kind === 'overload') {
    const [takenPerSecond] = await Promise.all([
      flood(FLOODING_PRODUCERS, order.seconds, order.bytesPerSecond),
      hog(order.seconds, ({ read }) => read),
      hog(order.seconds, ({ produce }) => produce.subarray(0, produce.length / 2)),
    ]);
    return takenPerSecond;
  }
  while (order.kind === 'idle' && idle.length < order.count) {
    await several(Math.min(DIALS_AT_ONCE, order.count - idle.length), async (requests) => {
      const socket = await dial(requests);
      socket.write(requests.greeting);
      await once(socket, 'data');
      idle.push(socket.resume());
    });
  }
  return idle.filter((socket) => !socket.destroyed).length;
}

const parent = parentPort as MessagePort;
parent.on('message', async (order: CrowdOrder) => parent.postMessage(await obey(order)));
