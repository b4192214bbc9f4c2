import { TailraceError } from '@tailrace/errors';
import { deferred } from '@tailrace/platform';
import { SendError, SendManyError } from '@tailrace/producer';
import { expect, test } from 'vitest';
import { Destination } from './destination.js';
import { LineError } from './line-error.js';
import { LineSender } from './line-sender.js';

test('the earliest failed line is named, whichever failure comes first, with the later lines that may be stored', async () => {
  const replies = [deferred(), deferred(), deferred()];
  const pending = [...replies];
  const sender = new LineSender(
    { sendMany: () => pending.shift().promise, ready: async () => {} },
    new Destination('t'),
  );
  for (const lineNumbers of [[1, 3, 4], [5], [6, 7]])
    await sender.send({ records: [], lineNumbers, sizeBytes: 0 });

  const cause = new TailraceError('TIMEOUT', 'No reply.');
  const [refused, unknown, receipt] = [
    new SendError(cause, false),
    new SendError(cause, true),
    { offset: 0 },
  ];
  replies[2].reject(new SendManyError(unknown, [unknown, refused]));
  replies[1].resolve([receipt]);
  replies[0].reject(new SendManyError(refused, [receipt, refused, receipt]));

  await expect(sender.finish(new LineError(8, 'Unreadable.'))).rejects.toThrow(
    /^Line 3 was not acknowledged\..* 3 later lines may have been written\.$/,
  );
});
