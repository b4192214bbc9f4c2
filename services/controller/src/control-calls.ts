import type { ControlServiceDefinition } from '@tailrace/rpc';
import type { Handlers } from './term-service.js';

export const CONTROL_CALLS: Handlers<typeof ControlServiceDefinition> = {
  register: ({ brokers }, request, signal) => brokers.register(request, signal),
  heartbeat: ({ brokers }, { run }, signal) => brokers.heartbeat(run, signal),
  followMetadata: ({ brokers }, { run }, signal) => brokers.follow(run, signal),
  unregister: ({ brokers }, { run }, signal) => brokers.unregister(run, signal),
  ensureTopic: ({ topics }, request, signal) => topics.ensure(request, signal),
  reportReplicas: async ({ brokers, leaderships }, request) => {
    await brokers.guard.admitRun(request.run);
    return leaderships.report(request);
  },
  abandonShard: ({ brokers }, request, signal) => brokers.abandonShard(request, signal),
  offerRecovery: ({ recovery }, request) => recovery.offer(request),
};
