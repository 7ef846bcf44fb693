import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Settings } from '../../../shared/runtime/settings.js';
import { Puller } from './puller.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

// nats-server 2.9 does this now and then, and cannot be made to.
test('a pull that the server lets expire without a word is followed by the next at once', async () => {
  const pulls = [];
  const connection = {
    subscribe: () => undefined,
    publish: (_subject, request) => pulls.push({ at: performance.now(), lasts: JSON.parse(request).expires / 1e6 }),
  };
  const context = { name: 'notification-writer', settings: new Settings({}), stopping: new AbortController().signal };
  const puller = new Puller(context, { require: () => connection }, { name: 'writers', config: {} });

  const messages = puller.next(60_000);
  await vi.runAllTimersAsync();

  expect(await messages).toEqual([]);
  expect(pulls).toHaveLength(2);
  expect(pulls[1].at - pulls[0].at).toBe(pulls[0].lasts);
});
