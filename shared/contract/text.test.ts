import fc from 'fast-check';
import { expect, it } from 'vitest';
import { clean, cut } from './text.js';

const CHARACTERS = ['a', ' ', '中', '😀', '👍🏽', '👨‍👩‍👧', '🇨🇳', 'e\u0301', '\r\n', '1️⃣'];
const length = (text) => [...text].length;

it('cuts between characters, keeping as many as fit', () => {
  const characters = fc.array(fc.constantFrom(...CHARACTERS), { maxLength: 40, size: 'max' });
  fc.assert(
    fc.property(characters, fc.integer({ min: 6, max: 50 }), (parts, limit) => {
      const text = parts.join('');
      const fitting = parts.filter((_, index) => length(parts.slice(0, index + 1).join('')) < limit);
      expect(cut(text, limit)).toBe(length(text) <= limit ? text : `${fitting.join('')}…`);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

it('splits a single character that is longer than the limit', () => {
  expect(cut(`e${'\u0301'.repeat(500)}`, 200)).toBe(`e${'\u0301'.repeat(198)}…`);
});

it('makes any string storable', () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom('a', '\0', '\ud83d', '\ude00'), maxLength: 20 }), (text) => {
      const stored = cut(clean(text), 5);
      expect([stored.isWellFormed(), stored.includes('\0'), length(stored) <= 5]).toEqual([true, false, true]);
    }),
    { seed: 2, numRuns: 500 },
  );
});
