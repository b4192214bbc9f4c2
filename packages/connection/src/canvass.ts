import { hasCode, messageOf, TailraceError } from '@tailrace/errors';
import { type Clock, deferred, type Timer } from '@tailrace/platform';

const HEAD_START_MS = 100;
const ASK_AGAIN_MS = 500;
/** When this many brokers have given an answer that is in doubt, it is taken to be true. */
const ENOUGH_ANSWERS = 3;

export interface Canvass {
  /** In the order to ask them. It is read again after each step, since an answer can name more brokers. */
  addresses(): readonly string[];
  /** Resolves with whether the answer settles the matter. */
  ask(address: string): Promise<boolean>;
}

/**
 * Asks brokers in turn until an answer settles the matter or there is nobody left to ask, and fails if none answers.
 * The next is asked when one has replied or has had its head start, so a silent broker does not hold up the rest.
 */
export function canvass(clock: Clock, { addresses, ask }: Canvass): Promise<void> {
  const result = deferred();
  const asked = new Set<string>();
  const errors = new Map<string, unknown>();
  let waitingCount = 0;
  let answerCount = 0;
  let isOver = false;
  let timer: Timer | undefined;

  const after = (delayMs: number, step: () => void) => {
    timer = clock.after(delayMs, step, { background: true });
  };
  const end = () => {
    isOver = true;
    timer?.cancel();
    if (answerCount > 0) result.resolve();
    else result.reject(noAnswer(errors));
  };
  // While only silent brokers are left to wait for, one that failed may have come back.
  const askFailedAgain = () => {
    for (const address of errors.keys()) asked.delete(address);
    askNext();
  };
  const askNext = () => {
    if (isOver) return;
    timer?.cancel();
    const address = addresses().find((each) => !asked.has(each));
    if (address !== undefined) {
      after(HEAD_START_MS, askNext);
      void askOne(address);
    } else if (waitingCount === 0) end();
    else if (answerCount > 0) after(HEAD_START_MS, end);
    else after(ASK_AGAIN_MS, askFailedAgain);
  };
  const askOne = async (address: string) => {
    asked.add(address);
    errors.delete(address);
    waitingCount++;
    try {
      const isSettled = await ask(address);
      if (++answerCount >= ENOUGH_ANSWERS || isSettled) end();
    } catch (error) {
      errors.set(address, error);
    }
    waitingCount--;
    askNext();
  };
  askNext();
  return result.promise;
}

function noAnswer(errorByAddress: ReadonlyMap<string, unknown>): unknown {
  const errors = [...errorByAddress.values()];
  // A broker that is down would give the same answer when it returns.
  const refusal = errors.find((error) => hasCode(error, 'AUTHENTICATION_FAILED'));
  if (refusal) return refusal;
  const cause = errors.find((error) => error instanceof TailraceError && error.retriable);
  if (!cause) return errors[0];
  const addresses = [...errorByAddress.keys()].join(', ');
  const causes = [...new Set(errors.map(messageOf))].map((text) => text.replace(/\.?$/, '.'));
  return new TailraceError('UNREACHABLE', `No broker answered at ${addresses}. ${causes.join(' ')}`, {
    cause,
  });
}
