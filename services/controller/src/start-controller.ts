import { abortable, formatAddress } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { AdminServiceDefinition, type Control, ControlServiceDefinition } from '@tailrace/rpc';
import { bindService, type GrpcServer, serveServices } from '@tailrace/rpc/grpc';
import { Controller } from './controller.js';
import type { ControllerOptions } from './controller-options.js';

export interface StartControllerOptions extends Omit<ControllerOptions, 'platform'> {
  readonly host: string;
  /** 0 takes a free port. */
  readonly port: number;
  /** Gives up starting. It has no effect once the controller has started. */
  readonly signal?: AbortSignal | undefined;
}

export interface RunningController {
  /** Where both gRPC services listen, as `host:port`. */
  readonly address: string;
  /** For brokers in this process. */
  readonly control: Control;
  /** Rejects on a fatal fault. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Resolves once the controller is active or on standby. Until then it keeps trying its store, and logs why. */
export async function startController(options: StartControllerOptions): Promise<RunningController> {
  const { host, port, signal } = options;
  const controller = new Controller({ ...options, platform: nodePlatform });
  let server: GrpcServer | undefined;
  try {
    server = await serveServices({ host, port }, [
      bindService(ControlServiceDefinition, controller.control),
      bindService(AdminServiceDefinition, controller.admin),
    ]);
    await abortable(controller.ready, signal);
  } catch (error) {
    await controller.close();
    await server?.close();
    throw error;
  }

  const stopped = controller.stopped.finally(server.close);
  return {
    address: formatAddress({ host, port: server.port }),
    control: controller.control,
    stopped,
    close: async () => {
      await Promise.allSettled([controller.close(), stopped]);
    },
  };
}
