import type { Handlers } from '../handler.js';
import { addOffsetsToTxn, addPartitionsToTxn } from './add-to-txn.js';
import { describeTransactions, listTransactions } from './describe.js';
import { describeProducers } from './describe-producers.js';
import { endTxn } from './end-txn.js';
import { initProducerId } from './init-producer-id.js';
import { writeTxnMarkers } from './write-txn-markers.js';

export const TRANSACTION_HANDLERS: Handlers = {
  InitProducerId: initProducerId,
  AddPartitionsToTxn: addPartitionsToTxn,
  AddOffsetsToTxn: addOffsetsToTxn,
  EndTxn: endTxn,
  WriteTxnMarkers: writeTxnMarkers,
  DescribeProducers: describeProducers,
  DescribeTransactions: describeTransactions,
  ListTransactions: listTransactions,
};
