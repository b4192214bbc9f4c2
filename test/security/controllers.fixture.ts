import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Admin } from '@tailrace/admin';
import { startBroker } from '@tailrace/broker';
import { createAuthority, issueCertificate } from '@tailrace/certificates';
import { openEtcdStore, startController } from '@tailrace/controller';
import { TlsCredentials } from '@tailrace/platform/tls';
import { AdminServiceDefinition, ControlServiceDefinition } from '@tailrace/rpc';
import { connectService } from '@tailrace/rpc/grpc';
import { DEFAULT_SERVICE_NAME } from '@tailrace/security';
import { pino } from 'pino';
import { startEtcd } from '../support/etcd.js';

export const PASSWORD = 'correct horse';
const HOST = '127.0.0.1';

/** An active controller and a standby on etcd, and a broker, all with authentication on. The first user is `root`. */
export async function startControllers() {
  const undo = [];
  const held = (thing) => undo.unshift(() => thing.close()) && thing;
  const authority = await createAuthority('test');
  const ca = authority.cert;
  const certify = async (name, hosts?) => ({
    ca,
    ...(await issueCertificate(authority, { name, hosts, days: 1 })),
  });
  const service = await certify(DEFAULT_SERVICE_NAME, [HOST]);
  const security = {
    tls: service,
    serviceName: DEFAULT_SERVICE_NAME,
    authenticates: true,
    requiresClientCertificate: false,
  };
  const log = [];
  const logger = pino({}, { write: (line) => log.push(JSON.parse(line)) });
  const etcd = held(await startEtcd());
  const addController = async ({ prefix = '/test', port = 0 } = {}) =>
    held(
      await startController({
        store: await openEtcdStore({ endpoints: [etcd.url], prefix }),
        host: HOST,
        port,
        defaultReplicas: 1,
        autoCreateTopics: false,
        firstUser: { name: 'root', password: PASSWORD },
        security,
        logger,
      }),
    );
  const active = await addController();
  const standby = await addController();

  /** Both services of a controller, for a caller with a certificate, a password, both or neither. */
  const connect = ({ address }, { tls = { ca }, user = undefined, password = PASSWORD } = {}) => {
    const options = {
      tls: { credentials: new TlsCredentials(tls) },
      login: user && (() => ({ user: typeof user === 'function' ? user() : user, password })),
    };
    return {
      admin: held(connectService(AdminServiceDefinition, [address], options)),
      control: held(connectService(ControlServiceDefinition, [address], options)),
    };
  };

  const dataDirectory = await mkdtemp(join(tmpdir(), 'tailrace-'));
  undo.push(() => rm(dataDirectory, { recursive: true }));
  const { addresses: brokers } = held(
    await startBroker({
      ...connect(active, { tls: service }),
      id: 1,
      dataDirectory,
      host: HOST,
      port: 0,
      shards: 1,
      adminAddresses: [active.address],
      security,
      logger: pino({ level: 'silent' }),
    }),
  );
  const optionsFor = (user, password = PASSWORD) => ({ brokers, tls: { ca }, auth: { user, password } });
  const adminFor = (user, password?) => held(new Admin(optionsFor(user, password)));
  const root = adminFor('root');

  return {
    active,
    standby,
    ca,
    service,
    log,
    root,
    addController,
    certify,
    connect,
    optionsFor,
    adminFor,
    /** A right is written as `read topic orders`, or `deny read topic orders`. */
    async addUser(name, ...rights) {
      await Promise.all([
        root.createUser({ name, password: PASSWORD }),
        root.createAcls(aclsOf(name, ...rights)),
      ]);
    },
    async close() {
      for (const step of undo) await step();
    },
  };
}

export function aclsOf(user, ...rights) {
  return rights.map((right) => {
    const [operation, resourceType, resource = '*'] = right.replace('deny ', '').split(' ');
    return { user, operation, resourceType, resource, denies: right.startsWith('deny ') };
  });
}
