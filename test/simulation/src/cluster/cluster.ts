import type { Address, Platform } from '@tailrace/platform';
import type { Machine } from '@tailrace/platform/simulated';
import { type AdminApi, AdminServiceDefinition } from '@tailrace/rpc';
import { Durability } from '../checks/durability.js';
import { Metadata } from '../checks/metadata.js';
import type { World } from '../world.js';
import { BROKER_PORT, BrokerNode } from './broker-node.js';
import { ADMIN_PORT, ControllerNode } from './controller-node.js';
import { SimulatedEtcd } from './etcd.js';
import { Moments } from './moments.js';
import { connect } from './rpc-client.js';

/** The topic that the checked workload uses. */
export const TOPIC = 'main';

/** The machines of one run, with the real services on them. */
export class Cluster {
  readonly world: World;
  readonly etcd: SimulatedEtcd;
  readonly moments: Moments;
  readonly metadata: Metadata;
  readonly durability: Durability;
  readonly echo: Platform;
  readonly admin: AdminApi;
  readonly controllers: ControllerNode[];
  readonly brokers: BrokerNode[] = [];
  readonly clients: Machine[];
  /** The one that last sent metadata. */
  activeController: ControllerNode;

  constructor(world: World) {
    const { simulation, plan } = world;
    this.world = world;
    this.etcd = new SimulatedEtcd(world);
    this.moments = new Moments(world);
    this.durability = new Durability(TOPIC);
    this.metadata = new Metadata(world, TOPIC, this.durability, this.moments);
    this.echo = simulation.machine('echo').start();
    this.clients = [simulation.machine('clients-1'), simulation.machine('clients-2')];
    this.controllers = Array.from(
      { length: plan.controllers },
      (_, index) => new ControllerNode(this, index + 1),
    );
    this.activeController = world.pick(this.controllers);
    this.admin = connect(AdminServiceDefinition, {
      world,
      process: simulation.machine('operator').start(),
      addresses: this.controllerAddresses(ADMIN_PORT),
    });
    for (const controller of this.controllers) controller.start();
    while (this.brokers.length < plan.brokers) this.addBroker();
  }

  get brokerAddresses(): string[] {
    return this.brokers.map(({ name }) => `${name}:${BROKER_PORT}`);
  }

  controllerAddresses(port: number): Address[] {
    return this.controllers.map(({ name }) => ({ host: name, port }));
  }

  broker(id: number): BrokerNode {
    return this.brokers[id - 1] as BrokerNode;
  }

  addBroker(): void {
    const broker = new BrokerNode(this, this.brokers.length + 1);
    this.brokers.push(broker);
    broker.start();
  }

  clientProcess(): Platform {
    return this.world.pick(this.clients).start();
  }
}
