// kcat is a command, so this runs it as a script would.
const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { createInterface } = require('node:readline');
const { json } = require('node:stream/consumers');
const { brokers, outcomes, reportError, reportRecord, serve } = require('./serve.cjs');

const [END_OF_KEY, END_OF_RECORD] = ['<key>', '<record>'];
const members = new Map();
let given = ['-b', brokers.join()];

function kcat(...flags) {
  const command = ['--pdeathsig', 'KILL', 'kcat', ...given, ...flags];
  const child = spawn('setpriv', command);
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
    process.stderr.write(chunk);
  });
  const ended = once(child, 'close').then(([code]) => {
    if (code !== 0) throw new Error(`kcat ended with code ${code}. ${stderr}`);
  });
  return { child, ended };
}

/** What kcat can say only for a whole run. */
function flagsFor({ partition, key, value, headers }) {
  return [
    ...(partition === undefined ? [] : ['-p', `${partition}`]),
    ...(value === null ? ['-Z'] : []),
    ...(key === null && value !== null ? [] : ['-K', END_OF_KEY]),
    ...headers.flatMap(({ key, value }) => ['-H', value === null ? key : `${key}=${value}`]),
  ];
}

/** Cuts the records wherever the flags change. */
function runsOf(records) {
  const runs = [];
  for (const record of records) {
    const run = runs.at(-1);
    if (run && `${flagsFor(run[0])}` === `${flagsFor(record)}`) run.push(record);
    else runs.push([record]);
  }
  return runs;
}

async function send(topic, records, compression) {
  for (const run of runsOf(records)) {
    const flags = [...flagsFor(run[0]), ...(compression ? ['-z', compression] : [])];
    const { child, ended } = kcat('-P', '-t', topic, '-D', END_OF_RECORD, ...flags);
    for (const { key, value } of run) {
      const parts = [...(flags.includes('-K') ? [key, END_OF_KEY] : []), value, END_OF_RECORD];
      for (const part of parts) child.stdin.write(part ?? '');
    }
    child.stdin.end();
    await ended;
  }
}

/** Its JSON holds raw bytes, which Latin-1 keeps. Headers are one array, of names and values by turns. */
function toRecord(line) {
  const { partition, offset, ts, key, payload, headers = [] } = JSON.parse(line);
  const bytes = (text) => (text === null ? null : Buffer.from(text, 'latin1'));
  const pairs = Array.from({ length: headers.length / 2 }, (_, index) => ({
    key: `${bytes(headers[2 * index])}`,
    value: bytes(headers[2 * index + 1]),
  }));
  return { partition, offset, timestamp: ts, key: bytes(key), value: bytes(payload), headers: pairs };
}

async function describeTopics() {
  const { child, ended } = kcat('-L', '-J');
  const [{ topics }] = await Promise.all([json(child.stdout), ended]);
  return topics;
}

serve({
  configure({ settings }) {
    given = Object.entries(settings).flatMap(([name, value]) => ['-X', `${name}=${value}`]);
  },
  produce: ({ topic, records, compression }) => outcomes(records, send(topic, records, compression)),
  join({ member, group, topic, isolation }) {
    const settings = [
      'auto.offset.reset=earliest',
      ...(isolation ? [`isolation.level=read_${isolation}`] : []),
    ];
    const running = kcat('-G', group, ...settings.flatMap((each) => ['-X', each]), '-J', '-u', topic);
    const lines = createInterface({ input: running.child.stdout.setEncoding('latin1') });
    lines.on('line', (line) => reportRecord(member, toRecord(line)));
    running.ended.catch((error) => reportError(member, error));
    members.set(member, running);
  },
  leave({ member }) {
    const { child, ended } = members.get(member);
    child.kill('SIGINT');
    return ended;
  },
  listTopics: async () => (await describeTopics()).map(({ topic }) => topic),
  countPartitions: async ({ topic }) =>
    (await describeTopics()).find((each) => each.topic === topic).partitions.length,
});
