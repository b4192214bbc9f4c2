import { createInterface } from 'node:readline';
import type { Commands, Input, Output } from '../drivers/commands.js';
import type { Lab, Program } from './lab.js';

/** The harness's end of a client process. */
export interface Driver {
  readonly pid: number;
  readonly program: Program;
  call<C extends keyof Commands>(command: C, input: Input<C>, timeoutMs?: number): Promise<Output<C>>;
}

export function startDriver(lab: Lab, program: Program): Driver {
  const { pid, child } = lab.start(program);
  const replies = createInterface({ input: child.stdout });
  return {
    pid,
    program,
    async call(command, input, timeoutMs) {
      const reply = new Promise<string>((resolve) => replies.once('line', resolve));
      child.stdin.write(`${JSON.stringify({ command, input })}\n`);
      return JSON.parse(await lab.wait(`${command} from ${program.name}`, reply, timeoutMs));
    },
  };
}
