import { Failover } from '../experiments/failover.js';
import { KILL, ROLLING_RESTART, SILENCE } from '../experiments/faults.js';
import { REPLICATED, WIDE_REPLICATED } from '../workloads.js';
import { measuring, type Row } from './row.js';

const rollingRestart = new Failover(ROLLING_RESTART, REPLICATED);

export const FAULT_ROWS: readonly Row[] = [
  {
    number: '13',
    title: 'Pause in writes when a leader goes silent',
    ...measuring(new Failover(SILENCE, REPLICATED), 'pauseSeconds'),
    against: [],
    limit: 5,
  },
  {
    number: '14',
    title: 'Pause on 2,000 partitions when a leader is killed',
    ...measuring(new Failover(KILL, WIDE_REPLICATED), 'pauseSeconds'),
    against: [],
    limit: 5,
  },
  {
    number: '15',
    title: "Clients' errors in a rolling restart",
    ...measuring(rollingRestart, 'clientErrors'),
    against: [],
    limit: 0,
  },
  {
    number: '15',
    title: 'Pause in writes in a rolling restart',
    ...measuring(rollingRestart, 'pauseSeconds'),
    against: [],
  },
];
