import {
  CLEAN_LEAVE,
  EMPTY_HANDLER,
  GroupTrial,
  NEW_GROUP,
  SLOW_HANDLER,
  STALL,
} from '../experiments/groups.js';
import { measuring, type Row } from './row.js';

const stall = new GroupTrial(STALL);

export const GROUP_ROWS: readonly Row[] = [
  {
    number: '16',
    title: 'Run a 10 ms handler on one partition',
    ...measuring(new GroupTrial(SLOW_HANDLER), 'handledPerSecond'),
    against: [],
    limit: 15_000,
  },
  {
    number: '16',
    title: 'Run an empty handler on one partition',
    ...measuring(new GroupTrial(EMPTY_HANDLER), 'handledPerSecond'),
    against: [],
    limit: 1_000_000,
  },
  {
    number: '17',
    title: "A new group's wait for its first record",
    ...measuring(new GroupTrial(NEW_GROUP), 'waitSeconds'),
    against: [],
    limit: 0.2,
  },
  {
    number: '17',
    title: 'Hand-over when a member leaves',
    ...measuring(new GroupTrial(CLEAN_LEAVE), 'waitSeconds'),
    against: [],
    limit: 0.5,
  },
  {
    number: '18',
    title: "Growth of a consumer's memory in a minute's stall on 10 GB",
    ...measuring(stall, 'clientGrowthBytes'),
    against: [],
    limit: 100 * 2 ** 20,
  },
  {
    number: '18',
    title: 'The part of that growth after the first 10 seconds',
    ...measuring(stall, 'clientLateGrowthBytes'),
    against: [],
    limit: 2 * 2 ** 20,
  },
];
