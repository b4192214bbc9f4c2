/** These modules install what they need as they load. Loading them here keeps two test files from racing to. */
export async function setup(): Promise<void> {
  await import('./java.js');
  await import('../clients/install.js');
}
