export interface Random {
  /** Uniform in [0, 1). */
  fraction(): number;
  bytes(count: number): Buffer;
}

/** 128 random bits as 32 hex digits: the form of cluster, topic, directory and journal ids. */
export function randomId(random: Random): string {
  return random.bytes(16).toString('hex');
}
