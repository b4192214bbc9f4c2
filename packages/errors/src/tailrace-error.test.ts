import { expect, test, vi } from 'vitest';

async function loadCopy() {
  vi.resetModules();
  const { TailraceError } = await import('./tailrace-error.js');
  class SendError extends TailraceError {}
  class RunError extends TailraceError {}
  return { TailraceError, SendError, RunError };
}
const [ours, theirs] = [await loadCopy(), await loadCopy()];
const classesOf = (value) => Object.keys(ours).filter((name) => value instanceof ours[name]);

test.each([
  { from: 'this', copy: ours },
  { from: 'another', copy: theirs },
])('an error from $from copy is an instance of its own classes only', ({ copy }) => {
  expect(theirs.TailraceError).not.toBe(ours.TailraceError);
  expect(classesOf(new copy.TailraceError('CLOSED', ''))).toEqual(['TailraceError']);
  expect(classesOf(new copy.SendError('CLOSED', ''))).toEqual(['TailraceError', 'SendError']);
});

test('a name alone makes no instance', () => {
  class SendError extends Error {}
  expect([new SendError(), null, undefined, 7, 'text'].flatMap(classesOf)).toEqual([]);
  const Namesake = class SendError extends ours.TailraceError {};
  expect(classesOf(new Namesake('CLOSED', ''))).toEqual(['TailraceError']);
});
