/** Runs a command until it ends or is interrupted, and reports its failure in the exit code. */
export async function runCommand(command: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const interruption = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(name, () => interruption.abort(new Error(`Stopped by ${name}.`)));
  }
  try {
    if (process.platform !== 'linux')
      throw new Error('This reads its counters from /proc, so it needs Linux.');
    await command(interruption.signal);
  } catch (error) {
    console.error(error instanceof Error ? error.message : error);
    process.exitCode = 1;
  }
}
