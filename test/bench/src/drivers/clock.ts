/** The machine's monotonic clock, which all its processes share. Java's `System.nanoTime` reads the same one. */
export function machineMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}
