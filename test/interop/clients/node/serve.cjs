// The driver's end of the protocol of ../driver.ts. Operations take and give Buffers.
const { createInterface } = require('node:readline');

const brokers = process.argv[2].split(',');

const convert = (record, bytes) => ({
  ...record,
  key: bytes(record.key),
  value: bytes(record.value),
  headers: record.headers.map(({ key, value }) => ({ key, value: bytes(value) })),
});
const decode = (text) => (text === null ? null : Buffer.from(text, 'base64'));
const encode = (bytes) => bytes?.toString('base64') ?? null;

const emit = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const describe = (error) =>
  [`${error}`, ...(error.errors ?? (error.cause ? [error.cause] : [])).map(describe)].join(' ');

const reportRecord = (member, record) => emit({ member, record: convert(record, encode) });
const reportError = (member, error) => emit({ member, error: describe(error) });

/** The result of `produce`, for a client that acknowledges records all together. */
async function outcomes(records, sending) {
  const error = await sending.then(() => null, describe);
  return records.map(() => error);
}

const end = (transaction, commit) => (commit ? transaction.commit() : transaction.abort());

function serve(operations) {
  createInterface({ input: process.stdin }).on('line', async (line) => {
    const { id, op, records, ...request } = JSON.parse(line);
    try {
      const result = await operations[op]({
        ...request,
        records: records?.map((each) => convert(each, decode)),
      });
      emit({ id, result });
    } catch (error) {
      emit({ id, error: describe(error) });
    }
  });
}

module.exports = { brokers, end, outcomes, reportError, reportRecord, serve };
