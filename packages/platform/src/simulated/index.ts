export type { DiskCall, DriveControls } from './drive.js';
export type { Machine, SimulatedProcess } from './machine.js';
export { SeededRandom } from './random.js';
export { Simulation } from './simulation.js';
