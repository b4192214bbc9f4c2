import { repeat } from '@tailrace/platform';
import { Simulation } from '@tailrace/platform/simulated';
import { ClusterView, CreateTopicRequest, ReportReplicasRequest } from '@tailrace/rpc';
import { pino } from 'pino';
import { Controller } from './controller.js';
import { openFileStore } from './store/file/file-store.js';

export const SETTINGS = { defaultReplicas: 1, autoCreateTopics: true, logger: pino({ level: 'silent' }) };

export function registration(brokerId, { shardCount = 1, ...overrides } = {}) {
  return {
    brokerId,
    clusterId: '',
    directoryId: String(brokerId).padStart(32, '0'),
    rack: '',
    runId: 'run',
    previousEpoch: 0,
    tornShards: [],
    shards: Array.from({ length: shardCount }, (_, shard) => ({
      main: { host: '127.0.0.1', port: 9092 + shard },
    })),
    ...overrides,
  };
}

export function creation(name, overrides = {}) {
  return CreateTopicRequest.create({ name, ...overrides });
}

/** The real controller and file store on a simulated machine, with brokers that only speak Control. */
export class SimulatedCluster {
  simulation;
  machine;
  process;
  controller;
  /** By broker id: the epoch that its data directory was last given. */
  epochs = new Map();
  #runCount = 0;

  constructor(seed = 1) {
    this.simulation = new Simulation(seed);
    this.machine = this.simulation.machine('controller');
  }

  static async start(options?) {
    const cluster = new SimulatedCluster();
    await cluster.restart(options);
    return cluster;
  }

  get control() {
    return this.controller.control;
  }

  get admin() {
    return this.controller.admin;
  }

  run(work) {
    return this.simulation.run(work);
  }

  /** Cuts the power first. */
  async restart(options = {}) {
    this.machine.powerCut();
    this.process = this.machine.start();
    const store = await this.run(openFileStore({ folder: '/data', platform: this.process }));
    this.controller = new Controller({ ...SETTINGS, store, platform: this.process, ...options });
    await this.run(this.controller.ready);
  }

  async liveIds() {
    const { brokers } = await this.admin.describeCluster({});
    return brokers.filter(({ broker }) => broker.live).map(({ broker }) => broker.id);
  }

  async partition(name = 't', number = 0) {
    return (await this.admin.describeTopic({ name })).partitions[number];
  }

  /**
   * Registers a new run, which applies each update `applyMs` after it arrives. `silence` is the death of its process,
   * and `hang` leaves its stream open.
   */
  async addBroker(brokerId, { applyMs = 0, ...overrides } = {}) {
    const { clock } = this.simulation;
    const past = { runId: `run-${++this.#runCount}`, previousEpoch: this.epochs.get(brokerId) ?? 0 };
    const request = registration(brokerId, { ...past, ...overrides });
    const { clusterId, brokerEpoch } = await this.run(this.control.register(request));
    this.epochs.set(brokerId, brokerEpoch);
    const run = { clusterId, brokerId, brokerEpoch, applied: undefined };
    let isHung = false;
    const view = new ClusterView();
    const updates = [];
    const stop = new AbortController();
    const heartbeat = () => this.control.heartbeat({ run }).catch(() => {});
    const timer = repeat(clock, 500, heartbeat);
    const follow = async () => {
      for await (const { update } of this.control.followMetadata({ run }, stop)) {
        await new Promise((applied) => clock.after(applyMs, applied));
        if (isHung) continue;
        view.apply(update);
        run.applied = { termId: update.termId, version: update.version };
        updates.push(update);
        await heartbeat();
      }
    };
    const ended = follow().catch((error) => error);
    await this.simulation.runFor(1);
    const silence = () => {
      timer.cancel();
      stop.abort();
    };
    const hang = () => {
      timer.cancel();
      isHung = true;
    };
    const report = (fields) => this.control.reportReplicas({ ...ReportReplicasRequest.create(fields), run });
    return { request, run, view, updates, ended, heartbeat, report, silence, hang };
  }

  async snapshotFor(run) {
    for await (const { update } of this.control.followMetadata({ run })) return update;
  }
}
