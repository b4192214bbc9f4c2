import { join } from 'node:path';
import type { Lab } from '../harness/lab.js';
import { addressOf } from '../harness/ports.js';
import { Server } from '../harness/server.js';

/** A one-member etcd from the path. */
export function startEtcd(lab: Lab, port: number, peerPort: number): { etcd: Server; url: string } {
  const url = `http://${addressOf(port)}`;
  const peerUrl = `http://${addressOf(peerPort)}`;
  const command = [
    'etcd',
    `--data-dir=${join(lab.folder, 'etcd')}`,
    ...[`--listen-client-urls=${url}`, `--advertise-client-urls=${url}`],
    ...[`--listen-peer-urls=${peerUrl}`, `--initial-advertise-peer-urls=${peerUrl}`],
    `--initial-cluster=default=${peerUrl}`,
  ];
  return { etcd: new Server(lab, { name: 'etcd', command }, port), url };
}
