import type { Tally } from '../payloads/checksum.js';
import type { Input, Timed } from './commands.js';

/** What the surveys of scale ask of a driver. kafka/Scale.java answers the same. */
export interface ScaleCommands {
  /** Producers with a connection each, whose step is to await one record. They share one place in the payload. */
  gatherProducers(input: { topic: string; payloadPath: string; size: number }): Promise<void>;
  /** Ends the gathered producers, which makes way for another crowd. */
  closeProducers(input: object): Promise<void>;
  /** Consumers in a group each, whose step is to await a commit of the next offset of partition 0. */
  gatherGroups(input: { topic: string; size: number }): Promise<void>;
  /** Each of those gathered repeats its step, at least once and until the time is up. Counts the steps. */
  driveCrowd(input: { seconds: number }): Promise<Timed>;
  /** The sum of the offsets that the brokers hold for the gathered groups. */
  sumCommits(input: object): Promise<{ sum: number }>;
  /** As `consume`, by this many consumers at once, which each read everything. */
  consumeTogether(input: Input<'consume'> & { size: number }): Promise<Timed & { tallies: Tally[] }>;
  /**
   * Reads a record at scattered offsets of partition 0, and looks up each one's timestamp. Gives the mean time of
   * both, and fails on an answer that cannot be right. Each `round` has offsets of its own.
   */
  lookUp(input: {
    topic: string;
    count: number;
    round: number;
  }): Promise<{ offsetSeconds: number; timeSeconds: number }>;
  /** Answers when this broker has the only replica of every partition, and leads it. */
  moveTopic(input: { topic: string; partitions: number; broker: number }): Promise<void>;
  alterTopic(input: { topic: string; config: Record<string, string> }): Promise<void>;
}
