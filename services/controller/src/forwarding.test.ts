import { TailraceError } from '@tailrace/errors';
import { AdminServiceDefinition, MetadataUpdate, Topic } from '@tailrace/rpc';
import { bindService, serveServices } from '@tailrace/rpc/grpc';
import { expect, onTestFinished, test, vi } from 'vitest';
import { AdminForwarder } from './forwarding.js';

const refuse = () => {
  throw new TailraceError('NOT_ACTIVE_CONTROLLER', 'On standby.');
};

/** A controller that believes `leader` to be active. */
async function serve(admin = { listTopics: refuse, watch: refuse }) {
  const node = { leader: undefined, activeAddress: vi.fn(async () => node.leader?.address) };
  const forwarder = new AdminForwarder({ admin, activeAddress: node.activeAddress }, 'this:1');
  const server = await serveServices({ host: '127.0.0.1', port: 0 }, [
    bindService(AdminServiceDefinition, forwarder.admin),
  ]);
  const close = () => Promise.all([forwarder.close(), server.close()]);
  onTestFinished(async () => void (await close()));
  return Object.assign(node, { admin: forwarder.admin, address: `127.0.0.1:${server.port}`, close });
}

test('a standby passes on calls, errors and streams, and says when the active controller is gone', async () => {
  const topics = [Topic.fromPartial({ name: 't' })];
  const update = MetadataUpdate.fromPartial({ version: 7 });
  const standby = await serve({ listTopics: refuse, describeTopic: refuse, watch: refuse });
  standby.leader = await serve({
    listTopics: async () => ({ topics }),
    describeTopic: () => Promise.reject(new TailraceError('UNKNOWN_TOPIC', 'No such topic.')),
    async *watch() {
      yield { update };
      await new Promise(() => {});
    },
  });
  expect(await standby.admin.listTopics({})).toEqual({ topics });
  await expect(standby.admin.describeTopic({ name: 'u' })).rejects.toMatchObject({ code: 'UNKNOWN_TOPIC' });
  const stream = standby.admin.watch({});
  expect((await stream.next()).value).toEqual({ update });

  await standby.leader.close();
  const gone = { code: 'NOT_ACTIVE_CONTROLLER', message: expect.stringContaining(standby.leader.address) };
  await expect(stream.next()).rejects.toMatchObject(gone);
  await expect(standby.admin.listTopics({})).rejects.toMatchObject(gone);
});

test('two standbys that each take the other for active do not pass a call around', async () => {
  const [one, other] = [await serve(), await serve()];
  one.leader = other;
  other.leader = one;
  await expect(one.admin.listTopics({})).rejects.toThrow('On standby.');
  await expect(one.admin.watch({}).next()).rejects.toThrow('On standby.');
  expect(one.activeAddress).toHaveBeenCalledTimes(2);
  expect(other.activeAddress).not.toHaveBeenCalled();
});
