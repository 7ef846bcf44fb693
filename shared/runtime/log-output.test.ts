import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { LogOutput } from './log-output.js';

test('a line after a quiet time is written at once, and those that follow it together, 10 ms later', () => {
  const folder = mkdtempSync(join(tmpdir(), 'belfry-log-'));
  const descriptor = openSync(join(folder, 'log'), 'w');
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    closeSync(descriptor);
    rmSync(folder, { recursive: true });
  });
  const output = new LogOutput(descriptor);
  const writtenAfter = (milliseconds) => {
    vi.advanceTimersByTime(milliseconds);
    return readFileSync(join(folder, 'log'), 'utf8');
  };

  output.write('1\n');
  expect(writtenAfter(0)).toBe('1\n');
  output.write('2\n');
  expect(writtenAfter(9)).toBe('1\n');
  output.write('3\n');
  expect(writtenAfter(1)).toBe('1\n2\n3\n');
});
