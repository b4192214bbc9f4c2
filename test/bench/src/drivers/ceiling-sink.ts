// The ceiling's server: appends whatever arrives to one file. After each sync it answers with a line
// that says how many of the connection's bytes are on disk.

import { appendFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';

const [port, path] = process.argv.slice(2) as [string, string];

async function sink(socket: Socket, firstChunk: Buffer): Promise<void> {
  socket.pause();
  const file = await open(path, 'a');
  let writtenBytes = 0;
  let syncedBytes = 0;
  let syncing = false;

  const syncUntilLevel = async () => {
    syncing = true;
    while (syncedBytes < writtenBytes) {
      syncedBytes = writtenBytes;
      await file.datasync();
      socket.write(`${syncedBytes}\n`);
    }
    syncing = false;
  };
  // Writes go on during a sync, so that the disk is never left waiting for the socket.
  const append = (chunk: Buffer) => {
    appendFileSync(file.fd, chunk);
    writtenBytes += chunk.length;
    if (!syncing) void syncUntilLevel();
  };

  append(firstChunk);
  socket.on('data', append).on('close', () => file.close());
  socket.resume();
}

createServer({ noDelay: true }, (socket) => socket.once('data', (chunk) => sink(socket, chunk))).listen(
  Number(port),
  '127.0.0.1',
);
