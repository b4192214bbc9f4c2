import { join } from 'node:path';

const PACKAGE = join(import.meta.dirname, '..');

export const REPOSITORY = join(PACKAGE, '../..');
/** The bundle, as users run it. */
export const CLI = join(REPOSITORY, 'dist/tailrace.cjs');
export const KAFKA_SOURCES = join(PACKAGE, 'kafka');
export const DRIVERS = join(PACKAGE, 'dist/drivers');
export const PUBLISHED_RESULTS = join(PACKAGE, 'results');
export const CACHE = join(PACKAGE, '.cache');
export const LATEST_RESULTS = join(CACHE, 'results');
export const PROFILES = join(CACHE, 'profiles');
