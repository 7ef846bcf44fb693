import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { withProgress } from './progress.js';

test.each([
  [true, '\u001b[1GPublishing: 2,000 of 1,000,000\u001b[0K\u001b[1G\u001b[0K'],
  [false, null],
])('progress is drawn and wiped only on a terminal (%s)', async (isTTY, expected) => {
  const output = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY });
  await withProgress(output, async (progress) => progress('Publishing', 2000, 1_000_000));
  expect(output.read()).toBe(expected);
});
