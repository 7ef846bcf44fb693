import { expect, test, vi } from 'vitest';
import { Readiness } from './probes.js';

test('names each failing dependency, and logs a reason once, but not during start-up', async () => {
  const warn = vi.fn();
  const readiness = new Readiness({ warn });
  readiness.add('the stream', () => false);
  readiness.add('the consumer', () => true);
  readiness.add('NATS_URL', () => Promise.reject(new Error('refused')));
  expect(await readiness.failing()).toEqual(['the stream', 'NATS_URL (refused)']);
  expect(warn).not.toHaveBeenCalled();

  readiness.logsFailures = true;
  await readiness.failing();
  await readiness.failing();
  expect(warn).toHaveBeenCalledTimes(1);
});
