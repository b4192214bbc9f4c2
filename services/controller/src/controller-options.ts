import type { Platform } from '@tailrace/platform';
import type { ServiceSecurity } from '@tailrace/security';
import type { Logger } from 'pino';
import type { MetadataStore } from './store/metadata-store.js';

export interface ControllerOptions {
  /** The controller closes it when it stops, or fails to start. */
  readonly store: MetadataStore;
  readonly platform: Pick<Platform, 'clock' | 'random' | 'network'>;
  /** The replica count of a topic that states none. */
  readonly defaultReplicas: number;
  readonly autoCreateTopics: boolean;
  readonly logger: Logger;
  readonly security?: ServiceSecurity | undefined;
  /** Created with every right, whenever a controller takes over or recovers a cluster that has no users. */
  readonly firstUser?: { readonly name: string; readonly password: string } | undefined;
  /** Where standbys reach this controller while it is active, as `host:port`. */
  readonly address?: string | undefined;
}
