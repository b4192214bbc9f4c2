export * from './deliver.js';
export * from './frame.js';
export * from './frame-decoder.js';
export * from './preface.js';
export * from './produce.js';
