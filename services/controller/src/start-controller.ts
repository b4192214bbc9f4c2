import { hostname } from 'node:os';
import type { Monitored } from '@tailrace/metrics';
import { abortable, formatAddress, isEveryInterface, sleep } from '@tailrace/platform';
import { nodePlatform } from '@tailrace/platform/node';
import { tlsNetwork } from '@tailrace/platform/tls';
import { type AdminApi, AdminServiceDefinition, type Control } from '@tailrace/rpc';
import { bindService, type ServeOptions, serveServices } from '@tailrace/rpc/grpc';
import { bindReflection, HealthService } from '@tailrace/rpc/grpc-standard';
import { serviceTls } from '@tailrace/security';
import { bindControl } from './control-service.js';
import { Controller } from './controller.js';
import type { ControllerOptions } from './controller-options.js';
import { AdminForwarder } from './forwarding.js';
import { ControllerMonitor } from './metrics/controller-monitor.js';

const HEALTH_INTERVAL_MS = 500;

export interface StartControllerOptions
  extends Omit<ControllerOptions, 'platform' | 'address'>,
    Pick<ServeOptions, 'isEmbedded'> {
  readonly host: string;
  /** 0 takes a free port. */
  readonly port: number;
  /** The host that standbys forward to. By default `host`, or this machine's name if that is every interface. */
  readonly advertise?: string | undefined;
  /** The controller is in it from before it reaches its store until it has stopped. */
  readonly monitored?: Set<Monitored> | undefined;
  /** Gives up starting. It has no effect once the controller has started. */
  readonly signal?: AbortSignal | undefined;
}

export interface RunningController {
  /** Where the gRPC services listen, as `host:port`. */
  readonly address: string;
  /** Both are for callers in this process. */
  readonly control: Control;
  readonly admin: AdminApi;
  /** Rejects on a fatal fault. */
  readonly stopped: Promise<void>;
  close(): Promise<void>;
}

/** Resolves once the controller is active or on standby. Until then it keeps trying its store, and logs why. */
export async function startController(options: StartControllerOptions): Promise<RunningController> {
  const { host, port, store, signal, security, logger } = options;
  const { advertise = isEveryInterface(host) ? hostname() : host } = options;
  const health = new HealthService(['', AdminServiceDefinition.fullName]);
  const trustedName = security?.authenticates ? security.serviceName : undefined;
  const listen = async () => {
    const tls = security && serviceTls(security, logger);
    return {
      tls,
      server: await serveServices({ host, port }, [health.binding, bindReflection()], {
        ...options,
        tls,
        trustedName,
      }),
    };
  };
  const { tls, server } = await listen().catch(async (error) => {
    await store.close();
    throw error;
  });

  const address = formatAddress({ host: advertise, port: server.port });
  const platform = tls ? { ...nodePlatform, network: tlsNetwork(tls) } : nodePlatform;
  const controller = new Controller({ ...options, platform, address });
  const forwarder = new AdminForwarder(controller, address, tls);
  server.add(bindControl(controller.control));
  server.add(bindService(AdminServiceDefinition, forwarder.admin));

  const monitor = new ControllerMonitor(controller, platform.clock);
  options.monitored?.add(monitor);

  const ended = new AbortController();
  const stopped = controller.stopped.finally(() => {
    ended.abort();
    options.monitored?.delete(monitor);
    monitor.close();
    forwarder.close();
    return server.close();
  });
  const close = async () => void (await Promise.allSettled([controller.close(), stopped]));
  const refreshHealth = async () => health.set(await monitor.refresh());
  try {
    await abortable(Promise.race([controller.ready.then(refreshHealth), stopped]), signal);
  } catch (error) {
    await close();
    throw error;
  }

  const keepHealthFresh = async () => {
    for (;;) await sleep(nodePlatform.clock, HEALTH_INTERVAL_MS, ended.signal).then(refreshHealth);
  };
  // Only the controller's end stops it.
  keepHealthFresh().catch(() => {});
  const { control, admin } = controller;
  return { address: formatAddress({ host, port: server.port }), control, admin, stopped, close };
}
