import { hasCode, messageOf } from '@tailrace/errors';
import { type Clock, sleep } from '@tailrace/platform';
import {
  type Control,
  type Inventory,
  type InventoryPart,
  type RegisterRequest,
  type RegisterResponse,
  splitInventory,
} from '@tailrace/rpc';
import type { ControlLink } from './control-link.js';

/** Registering rewrites every partition that the broker leads. */
export const REGISTER_TIMEOUT_MS = 30_000;
const OFFER_INTERVAL_MS = 500;

export interface RegistrationOptions {
  readonly control: Control;
  readonly link: ControlLink;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  readonly request: RegisterRequest;
  inventory(): Promise<Inventory>;
}

/** Registers, waiting as long as it takes for a controller, and for `cluster recover` if the metadata has been lost. */
export async function register(options: RegistrationOptions): Promise<RegisterResponse> {
  const { control, link, clock, signal, request } = options;
  const call = <T>(send: (callOptions: { signal: AbortSignal }) => Promise<T>) =>
    link.call(REGISTER_TIMEOUT_MS, signal, send);
  const offer = (part: InventoryPart = { inventory: undefined }) =>
    call((callOptions) => control.offerRecovery({ broker: request, ...part }, callOptions));

  for (;;) {
    try {
      return await link.persist(signal, () => call((callOptions) => control.register(request, callOptions)));
    } catch (error) {
      if (!hasCode(error, 'NEEDS_RECOVERY')) throw error;
      link.complain('recovery', messageOf(error));
    }
    try {
      if ((await offer()).wantsInventory) {
        for (const part of splitInventory(await options.inventory())) await offer(part);
      }
    } catch (error) {
      link.endure(error, signal);
    }
    await sleep(clock, OFFER_INTERVAL_MS, signal);
  }
}
