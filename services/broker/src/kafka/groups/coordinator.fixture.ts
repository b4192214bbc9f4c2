import { TailraceError } from '@tailrace/errors';
import {
  APIS,
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodeRequest,
  encodeResponse,
  SIZE_PREFIX_BYTES,
} from '@tailrace/kafka-protocol';
import { Simulation } from '@tailrace/platform/simulated';
import { ClusterView, MetadataUpdate } from '@tailrace/rpc';
import { AccessView, ANYONE } from '@tailrace/security';
import { pino } from 'pino';
import { Guard } from '../../core/guard.js';
import { Coordinator } from '../../groups/coordinator.js';
import { idOf } from '../../groups/groups.fixture.js';
import { GROUP_RECORD_CODEC } from '../../groups/records.js';
import { replayed } from '../../groups/replay.fixture.js';
import { TopicCatalog } from '../../groups/topic-catalog.js';
import { GROUP_HANDLERS } from './index.js';

const unframed = (parts) => Buffer.concat(parts).subarray(SIZE_PREFIX_BYTES);

/** The handlers and a coordinator on a simulated clock, with an array for a log. */
export class CoordinatorRig {
  simulation = new Simulation(1);
  records = [];
  logged = [];
  /** What writes fail with, if they do. */
  writeFailure = undefined;
  /** What the coordinator of transactions was asked, and how it answers. */
  enlistments = [];
  answerEnlistment = async () => ({ serial: 1 });
  connection = new AbortController();
  #cluster = new ClusterView();
  #access = new AccessView();
  #topics = new TopicCatalog(this.#cluster, this.#access);
  #platform = this.simulation.machine('broker').start();
  #logger = pino({}, { write: (line) => this.logged.push(JSON.parse(line).msg) });
  #close = () => {};

  constructor() {
    this.failOver();
    this.createTopic('orders', 4);
  }

  get group() {
    return this.table.group('billing');
  }

  createTopic(name, partitionCount) {
    this.#cluster.apply(MetadataUpdate.fromPartial({ topics: [{ id: idOf(name), name, partitionCount }] }));
    this.#topics.refresh([]);
    this.coordinator.review(() => true);
  }

  /** Replaces the coordinator with one that knows only the log. */
  failOver() {
    this.#close();
    const table = replayed(this.records);
    let isClosed = false;
    const log = {
      write: (records) => {
        if (records.length > 0 && this.writeFailure) throw this.writeFailure;
        for (const record of records) {
          this.records.push(GROUP_RECORD_CODEC.encode(record));
          table.apply(record);
        }
      },
      answer: async (handle) => {
        if (isClosed) throw new TailraceError('NOT_LEADER', 'Another leads.');
        return handle();
      },
    };
    const askToEnlist = (request) => {
      this.enlistments.push(request);
      return this.answerEnlistment();
    };
    this.table = table;
    this.coordinator = new Coordinator(
      { ...this.#platform, logger: this.#logger, topics: this.#topics, askToEnlist },
      table,
      log,
    );
    this.#close = () => {
      isClosed = true;
      this.coordinator.stop();
    };
  }

  async call(name, request, version = APIS[name].maxVersion) {
    const header = { apiVersion: version, correlationId: 1 };
    const { body } = decodeRequestHeader(unframed(encodeRequest(name, header, request)));
    const groups = {
      topics: this.#topics,
      coordinatorOf: () => this.coordinator,
      coordinatorsHere: () => [this.coordinator],
    };
    const core = { groups, access: this.#access, logger: this.#logger, random: this.#platform.random };
    const context = {
      core,
      version,
      guard: new Guard(this.#access, this.#cluster, ANYONE),
      clientId: 'app',
      remote: '10.0.0.1:5000',
      signal: this.connection.signal,
    };
    const response = await GROUP_HANDLERS[name].handle(decodeRequest(name, version, body), context);
    return decodeResponse(name, version, unframed(encodeResponse(name, header, response))).response;
  }

  run(work) {
    return this.simulation.run(work);
  }

  wait(durationMs) {
    return this.simulation.runFor(durationMs);
  }

  /** Lets time pass while these members send heartbeats. */
  async keepAlive(members, durationMs) {
    for (let passedMs = 0; passedMs < durationMs; passedMs += 1000) {
      for (const member of members) await member.beat();
      await this.wait(1000);
    }
  }
}
