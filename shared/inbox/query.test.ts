import { expect, test } from 'vitest';
import { parseQuery, searchOf } from './query.js';

test.each([
  ['', {}],
  ['?page=1&category=&type=&is_read=', {}],
  ['page=0&page_size=many&utm_source=x', {}],
  ['category=sync,system&category=expiry', { category: ['sync', 'system', 'expiry'] }],
  ['is_read=0&page=3.7', { is_read: false, page: 3 }],
  ['is_read=true&page_size=1', { is_read: true, page_size: 1 }],
])('"%s" is read as %j', (search, query) => {
  expect(parseQuery(search)).toEqual(query);
  expect(parseQuery(new URLSearchParams(search))).toEqual(query);
  expect(parseQuery(query)).toEqual(query);
});

test('two queries that mean the same have the same search', () => {
  expect(searchOf({ page: 1, is_read: false, category: [], type: 'a.b' })).toBe(searchOf('type=a.b&is_read=0'));
});
