import { expect, onTestFinished, test, vi } from 'vitest';
import { freePort, LOOPBACK } from '../local-servers/ports.js';
import { startService } from './service.js';
import { Settings } from './settings.js';

test('a probe that begins during start-up does not pass over the checks that are added meanwhile', async () => {
  const port = await freePort();
  const start = (context) =>
    new Promise((finishStarting) => {
      context.readyWhen('the database', async () => {
        context.readyWhen('the stream', () => false);
        finishStarting();
        await running.started;
      });
    });
  const running = startService(
    { name: 'test', opsPort: port, start },
    new Settings({ HOST: LOOPBACK, LOG_LEVEL: 'silent' }),
  );
  onTestFinished(() => running.stop());
  const probe = () => fetch(`http://${LOOPBACK}:${port}/readyz`);
  const first = await vi.waitFor(probe, { timeout: 30_000 });
  expect(first.status).toBe(503);
});
