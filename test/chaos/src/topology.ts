/** Each name is a host. All but the clients' run one program. */
export const ETCD_MEMBERS = ['etcd-1', 'etcd-2', 'etcd-3'];
export const CONTROLLERS = ['controller-1', 'controller-2'];
export const BROKER_IDS = [1, 2, 3, 4];
export const BROKERS = BROKER_IDS.map(brokerName);
export const SERVICES = [...ETCD_MEMBERS, ...CONTROLLERS, ...BROKERS];
export const CLIENTS = 'clients';
export const MEMBERS = ['member-1', 'member-2', 'member-3'];
/** In a fault, it stands for whichever broker coordinates the group then. */
export const COORDINATOR = 'coordinator';

export const TOPIC = 'chaos';
export const PARTITIONS = 12;
export const GROUP = { group: 'workers', topic: 'jobs', deadLetterTopic: 'jobs.dead' };
export const GROUP_PARTITIONS = 6;

export function brokerName(id: number): string {
  return `broker-${id}`;
}
