import { hash } from 'node:crypto';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TokenCache } from './token-cache.js';

beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

const digestOf = (token) => hash('sha256', String(token), 'binary');
/** A digest that differs from another in one byte. */
const changed = (digest, at, by = 1) =>
  digest.slice(0, at) + String.fromCharCode((digest.charCodeAt(at) + by) % 256) + digest.slice(at + 1);

test('of 200,000 tokens, 99% are remembered, and none as another recipient', () => {
  const cache = new TokenCache();
  const digests = Array.from({ length: 200_000 }, (_, n) => digestOf(n));
  for (const [n, digest] of digests.entries()) cache.add(digest, `user-${n}`, Infinity);
  const found = digests.map((digest) => cache.get(digest));
  expect(found.filter((id, n) => id !== undefined && id !== `user-${n}`)).toEqual([]);
  expect(found.filter(Boolean).length).toBeGreaterThan(198_000);
});

test('a digest that differs in any of its first 18 bytes is another token', () => {
  const cache = new TokenCache();
  cache.add(digestOf('token'), '7', Infinity);
  for (let at = 0; at < 18; at++) expect(cache.get(changed(digestOf('token'), at))).toBeUndefined();
  expect(cache.get('\0'.repeat(32))).toBeUndefined();
});

test('a token is forgotten at its time, or after 5 minutes, and its slot is used again', () => {
  const cache = new TokenCache();
  const sameBucket = Array.from({ length: 9 }, (_, n) => changed(digestOf('token'), 5, n));
  const [brief, lasting] = sameBucket;
  const ninth = sameBucket.at(-1);
  for (const [n, digest] of sameBucket.entries()) cache.add(digest, String(n), n === 0 ? Date.now() + 1000 : Infinity);
  vi.advanceTimersByTime(999);
  expect([brief, lasting, ninth].map((digest) => cache.get(digest))).toEqual(['0', '1', undefined]);
  vi.advanceTimersByTime(1);
  cache.add(ninth, '8', Infinity);
  expect([brief, lasting, ninth].map((digest) => cache.get(digest))).toEqual([undefined, '1', '8']);
  vi.advanceTimersByTime(299_000);
  expect([lasting, ninth].map((digest) => cache.get(digest))).toEqual([undefined, '8']);
});
