import { expect, test } from 'vitest';
import { MemoryPool } from './memory-pool.js';

const newPool = () => new MemoryPool({ bufferBytes: 4096, overflowBytes: 4096 });

test('blocks are reused within the buffer, and overflow goes back to the heap', () => {
  const pool = newPool();
  const blocks = [1, 2, 3, 4].map(() => pool.acquire(2000));
  expect([pool.isFull, pool.isExhausted]).toEqual([true, true]);
  for (const block of blocks) pool.release(block);
  const again = [1, 2, 3, 4].map(() => pool.acquire(2000));
  expect(again.filter((block) => blocks.includes(block))).toHaveLength(2);
});

test('free blocks of one size make way for another', () => {
  const pool = newPool();
  const small = pool.acquire(1024);
  pool.release(small);
  pool.release(pool.acquire(4096));
  expect(pool.acquire(1024)).not.toBe(small);
});

test('a likely size is granted only while memory is plentiful', () => {
  const pool = newPool();
  expect([pool.acquire(100, 2048).length, pool.acquire(100, 2048).length]).toEqual([2048, 512]);
});
