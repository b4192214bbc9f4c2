import { TailraceError } from '@tailrace/errors';
import type { Endpoint, RegisterRequest } from '@tailrace/rpc';

// Together these keep a broker's record within what one etcd transaction takes.
const MAX_SHARDS = 1024;
const LABEL = /^[^\p{Cc}"\\]{0,255}$/u;
const HOST = /^[\w.:%-]{1,255}$/;

export function checkRegistrationFields(request: RegisterRequest): void {
  const { brokerId, clusterId, directoryId, rack, shards, runId } = request;
  const refuse = (reason: string) =>
    new TailraceError('INVALID_ARGUMENT', `Broker ${brokerId} cannot register: ${reason}.`);
  const usable = (endpoint: Endpoint | undefined) =>
    endpoint !== undefined && HOST.test(endpoint.host) && endpoint.port >= 1 && endpoint.port <= 65535;

  if (!Number.isInteger(brokerId) || brokerId < 0 || brokerId >= 2 ** 31) {
    throw refuse(`its id must be a whole number from 0 to ${2 ** 31 - 1}`);
  }
  if (!/^[0-9a-f]{32}$/.test(directoryId) || !/^([0-9a-f]{32})?$/.test(clusterId)) {
    throw refuse('directory and cluster ids are 32 hex digits');
  }
  if (!LABEL.test(rack)) throw refuse('its rack must be up to 255 characters of plain text');
  if (runId === '' || !LABEL.test(runId))
    throw refuse('its run id must be 1 to 255 characters of plain text');
  if (shards.length < 1 || shards.length > MAX_SHARDS) throw refuse(`it must have 1 to ${MAX_SHARDS} shards`);
  if (!shards.every(({ main, external }) => usable(main) && (external === undefined || usable(external)))) {
    throw refuse('each shard must advertise a host name or IP address, and a port');
  }
}

/** A broker that asks nothing of its clients would be a way round the ACLs, and an open controller a way to write them. */
export function checkAuthentication(
  { brokerId, authenticates = false }: RegisterRequest,
  isOn: boolean,
): void {
  if (authenticates === isOn) return;
  const [open, guarded] = isOn ? ['the broker', 'the controller'] : ['the controller', 'the broker'];
  throw new TailraceError(
    'INVALID_ARGUMENT',
    `Broker ${brokerId} cannot register: authentication is on at ${guarded} and off at ${open}. ` +
      'Give --insecure to both or to neither.',
  );
}
