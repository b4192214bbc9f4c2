#!/usr/bin/env node
// Every shard's disk work shares libuv's pool, which has four threads by default. Its size is read at first use,
// and loading an ES module is a use, so this file has to be CommonJS.
process.env.UV_THREADPOOL_SIZE ||= String(
  Math.min(256, Math.max(32, 16 * require('node:os').availableParallelism())),
);

import('../dist/main.js');
