import { messageOf, TailraceError } from '@tailrace/errors';
import { type Clock, deferred, type Timer } from '@tailrace/platform';

const HEAD_START_MS = 500;

/**
 * Asks the addresses in turn until one answers. The next is asked when one fails or has had its head start, so a
 * silent broker does not hold up the rest.
 */
export function firstAnswer<T>(
  clock: Clock,
  addresses: readonly string[],
  ask: (address: string) => Promise<T>,
): Promise<T> {
  const answer = deferred<T>();
  const untried = [...addresses];
  const errors: unknown[] = [];
  let headStart: Timer | undefined;

  const askNext = () => {
    headStart?.cancel();
    const address = untried.shift();
    if (address === undefined) return;
    if (untried.length > 0) headStart = clock.after(HEAD_START_MS, askNext, { background: true });
    ask(address).then(
      (value) => {
        untried.length = 0;
        headStart?.cancel();
        answer.resolve(value);
      },
      (error) => {
        if (errors.push(error) === addresses.length) answer.reject(noAnswer(addresses, errors));
        else askNext();
      },
    );
  };
  askNext();
  return answer.promise;
}

function noAnswer(addresses: readonly string[], errors: readonly unknown[]): unknown {
  const passing = errors.filter((error) => error instanceof TailraceError && error.retriable);
  if (passing.length === 0) return errors[0];
  const causes = [...new Set(errors.map(messageOf))].map((cause) => cause.replace(/\.?$/, '.'));
  return new TailraceError(
    'UNREACHABLE',
    `No broker answered at ${addresses.join(', ')}. ${causes.join(' ')}`,
    {
      cause: passing[0],
    },
  );
}
