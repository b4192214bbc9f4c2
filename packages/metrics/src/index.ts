export * from './durations.js';
export * from './loop-delay.js';
export * from './promptly.js';
export * from './samples.js';
