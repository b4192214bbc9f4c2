export function replayAdvice(seed: number): string {
  return `Replay it with: npm run simulate -- --seed ${seed} --log`;
}
