#!/usr/bin/env node
// Every shard's disk work shares libuv's pool, which has four threads by default. Its size is read at first use,
// and loading an ES module is a use, so this file has to be CommonJS.
process.env.UV_THREADPOOL_SIZE ||= String(
  Math.min(256, Math.max(32, 16 * require('node:os').availableParallelism())),
);

// Keeping compiled code takes a tenth off every later start, from Node 22 on. The variable reaches the shards' threads.
// Node's default folder is one that other users can write to; whoever can write to this one could change the code too.
process.env.NODE_COMPILE_CACHE ||= require('node:path').join(__dirname, '../node_modules/.cache/compiled');
require('node:module').enableCompileCache?.();

import('../dist/main.js');
