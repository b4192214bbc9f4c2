import { MEMBER_STYLES, Member, type MemberOptions } from '@tailrace/checker';
import type { Machine, SimulatedProcess } from '@tailrace/platform/simulated';
import type { World } from '../world.js';

export type SharedOptions = Omit<MemberOptions, 'name' | 'style' | 'instanceId' | 'platform'>;

/** A machine with a member of the group on it. Each start is a new process, in a style of its own. */
export class MemberNode {
  readonly name: string;
  readonly machine: Machine;
  readonly instanceId: string | undefined;
  running: { readonly name: string; readonly process: SimulatedProcess; readonly member: Member } | undefined;
  readonly #world: World;
  readonly #options: SharedOptions;
  #startCount = 0;

  constructor(world: World, name: string, instanceId: string | undefined, options: SharedOptions) {
    this.name = name;
    this.machine = world.simulation.machine(name);
    this.instanceId = instanceId;
    this.#world = world;
    this.#options = options;
  }

  start(): void {
    const { instanceId } = this;
    const name = `${this.name}.${++this.#startCount}`;
    const style = this.#world.pick(['run', ...MEMBER_STYLES] as const);
    this.#world.note(`${name} starts: ${style}, instance ${instanceId}`);
    const process = this.machine.start();
    const member = new Member({ ...this.#options, name, style, instanceId, platform: () => process });
    member.failure.catch(this.#world.fail);
    this.running = { name, process, member };
  }

  /** Resolves with whether it was running. */
  async stop(how: 'kill' | 'power cut' | 'close'): Promise<boolean> {
    if (!this.running) return false;
    const { name, process, member } = this.running;
    this.running = undefined;
    this.#world.note(`FAULT ${how}: ${name}`);
    if (how === 'power cut') this.machine.powerCut();
    if (how === 'close') {
      // By way of its own loop, which may be frozen.
      await new Promise((resolve) => process.clock.defer(() => resolve(member.close())));
      this.#world.note(`${name} has closed`);
    }
    process.kill();
    return true;
  }
}
