import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Queue } from './queue.js';

test('a queue behaves as an array does', () => {
  const steps = fc.array(fc.tuple(fc.constantFrom('push', 'push', 'shift', 'shift', 'drain'), fc.nat(80)));
  const property = fc.property(steps, (script) => {
    const queue = new Queue<number>();
    const model: number[] = [];
    let next = 0;
    for (const [action, count] of script) {
      if (action === 'drain') expect(queue.drain()).toEqual(model.splice(0));
      for (let done = 0; done < count; done++) {
        if (action === 'shift') expect(queue.shift()).toBe(model.shift());
        if (action !== 'push') continue;
        queue.push(next);
        model.push(next++);
      }
      expect([queue.length, queue.at(0), queue.at(count)]).toEqual([model.length, model[0], model[count]]);
    }
  });
  fc.assert(property, { seed: 1 });
});
