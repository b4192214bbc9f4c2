// The cluster that writes a set, in a process of its own so that it can be killed. Its parent calls its methods.
import { startCluster } from '@tailrace/embedded';

const HOUR_MS = 60 * 60 * 1000;

const cluster = await startCluster({
  size: 2,
  dataDirectory: process.argv[2],
  storage: {
    journalFileBytes: 2 ** 20,
    journalFiles: 8,
    // So that all of a run is still in the journal at the kill.
    checkpointAfterFiles: 8,
    checkpointIntervalMs: HOUR_MS,
    chunkBytes: 2 ** 18,
    tailMs: 100,
    writeAheadBytes: 1024,
    retentionIntervalMs: 200,
    // A round is then long enough to store its place.
    scrubBytesPerSecond: 32 * 1024,
    scrubPauseMs: 1000,
  },
});
process.on('message', async ([method, id]) => {
  await cluster[method](id);
  process.send('done');
});
process.on('disconnect', () => process.exit());
process.send(cluster.brokers);
