export * from './check-options.js';
export * from './client-options.js';
export * from './connection.js';
export * from './diagnostics.js';
export * from './offsets.js';
export * from './retry.js';
export * from './retry-timer.js';
export * from './router.js';
export { type ClusterInfo, leaderOf, type Route, type RoutedTopic, routeOf } from './routes.js';
