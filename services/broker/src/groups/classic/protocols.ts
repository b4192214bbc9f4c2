import type { ClassicProtocol, StoredClassicMember } from '@tailrace/rpc';

type Voter = Pick<StoredClassicMember, 'protocols'>;

/** The protocols that all of them support, in the first one's order of preference. */
export function commonProtocols([first, ...others]: readonly Voter[]): string[] {
  const supports = (name: string) => (voter: Voter) => voter.protocols.some((each) => each.name === name);
  return (first?.protocols ?? []).map(({ name }) => name).filter((name) => others.every(supports(name)));
}

/** Each votes for its favourite among the common protocols. The first voter breaks a tie. */
export function chooseProtocol(voters: readonly Voter[]): string {
  const votes = new Map(commonProtocols(voters).map((name) => [name, 0]));
  for (const { protocols } of voters) {
    const favourite = protocols.find(({ name }) => votes.has(name))?.name;
    if (favourite !== undefined) votes.set(favourite, (votes.get(favourite) ?? 0) + 1);
  }
  return [...votes].sort(([, a], [, b]) => b - a)[0]?.[0] ?? '';
}

export function sameProtocols(a: readonly ClassicProtocol[], b: readonly ClassicProtocol[]): boolean {
  const isSame = ({ name, metadata }: ClassicProtocol, other: ClassicProtocol | undefined) =>
    name === other?.name && Buffer.compare(metadata, other.metadata) === 0;
  return a.length === b.length && a.every((each, index) => isSame(each, b[index]));
}
