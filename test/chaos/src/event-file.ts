import { openSync, readFileSync, writeSync } from 'node:fs';
import type { Platform } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';

/** Its monotonic clock is the machine's, so times from different processes compare. */
export const sharedPlatform: Platform = {
  ...nodePlatform,
  clock: { ...nodePlatform.clock, monotonic: () => Number(process.hrtime.bigint()) / 1e6 },
};

/** Each event is one append, made before the member goes on. So the file has them in order, and `kill -9` loses none. */
export function eventWriter<Event>(path: string): (event: Event) => void {
  const file = openSync(path, 'a');
  return (event) => writeSync(file, `${JSON.stringify(event)}\n`);
}

/** The function that it returns gives the events that are new since the last call. */
export function eventReader<Event>(path: string): () => Event[] {
  const file = openSync(path, 'r');
  let unfinished = '';
  return () => {
    const lines = (unfinished + readFileSync(file, 'utf8')).split('\n');
    unfinished = lines.pop() as string;
    return lines.map((line) => JSON.parse(line));
  };
}
