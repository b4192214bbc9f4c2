export type { ConsoleOptions } from './options.js';
export { type RunningConsole, startConsole } from './start-console.js';
