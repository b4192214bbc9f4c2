import { Controller } from '@tailrace/controller';
import type { SimulatedProcess } from '@tailrace/platform/simulated';
import { AdminServiceDefinition, type Control, ControlServiceDefinition } from '@tailrace/rpc';
import type { Logger } from 'pino';
import type { Cluster } from './cluster.js';
import { Node, type Program } from './node.js';
import { serve } from './rpc-server.js';

export const ADMIN_PORT = 9190;
export const CONTROL_PORT = 9191;

export class ControllerNode extends Node {
  readonly #cluster: Cluster;

  constructor(cluster: Cluster, number: number) {
    super(cluster.world, `controller-${number}`);
    this.#cluster = cluster;
  }

  protected run(process: SimulatedProcess, logger: Logger): Program {
    const cluster = this.#cluster;
    const controller = new Controller({
      store: cluster.etcd.storeFor(this.name, process.clock),
      platform: process,
      defaultReplicas: 3,
      autoCreateTopics: false,
      logger,
      address: `${this.name}:${ADMIN_PORT}`,
    });
    const node = this;
    const control: Control = {
      ...controller.control,
      async *followMetadata(request, options) {
        for await (const response of controller.control.followMetadata(request, options)) {
          cluster.activeController = node;
          if (response.update) cluster.metadata.apply(response.update);
          yield response;
        }
      },
    };
    return {
      stopped: Promise.all([
        controller.stopped,
        serve(this.world, process, CONTROL_PORT, ControlServiceDefinition, control),
        serve(this.world, process, ADMIN_PORT, AdminServiceDefinition, controller.admin),
      ]),
      close: () => void controller.close(),
    };
  }
}
