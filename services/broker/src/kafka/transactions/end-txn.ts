import { TailraceError } from '@tailrace/errors';
import { TransactionOutcome } from '@tailrace/rpc';
import type { Handler } from '../handler.js';
import { fencingNames, transactionErrorCode } from './failures.js';
import { fieldsOf, producerOf } from './producer.js';

const FIRST_VERSION_WITH_NEW_EPOCHS = 5;

export const endTxn: Handler<'EndTxn'> = {
  versions: [0, 5],
  async handle(request, { core, guard, version }) {
    const commit = request.committed;
    const keepsEpoch = version < FIRST_VERSION_WITH_NEW_EPOCHS;
    try {
      guard.require('transact', request.transactionalId);
      const ended = await core.transactions.end({ producer: producerOf(request), commit, keepsEpoch });
      const next = fieldsOf(ended.next);
      // These versions cannot tell the producer of the epoch that the coordinator has moved on to.
      if (keepsEpoch && next.producerEpoch !== request.producerEpoch)
        throw new TailraceError('PRODUCER_FENCED', 'The epoch is over.');
      if (commit !== (ended.outcome === TransactionOutcome.TRANSACTION_OUTCOME_COMMITTED))
        throw new TailraceError('INVALID_TRANSACTION_STATE', 'The transaction has ended the other way.');
      return next;
    } catch (error) {
      return { errorCode: transactionErrorCode(error, fencingNames(version)) };
    }
  },
};
