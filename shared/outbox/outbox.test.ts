import { setTimeout } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { startLink } from '../../test/faults/link.js';
import { createDatabase } from '../../test/support/database.js';
import { Database } from '../postgres/client/database.js';
import { Settings } from '../runtime/settings.js';
import { measureBacklog, openOutbox } from './outbox.js';

const DEADLINE_MS = 4000;

async function outboxBehindLink() {
  const own = await createDatabase();
  const link = await startLink(own.url);
  const database = new Database(new Settings({ DATABASE_URL: link.url }), { deadlineMs: DEADLINE_MS });
  onTestFinished(async () => {
    link.close();
    await database.close();
    await own.drop();
  });
  await own.query(`SELECT belfry_publish('first', 'a.b', '{}'::text)`);
  return { own, link, outbox: await openOutbox(database, 'public') };
}

test('a count on a silent connection ends at the usual deadline', { timeout: 20_000 }, async () => {
  const { link, outbox } = await outboxBehindLink();
  link.silence();
  await expect(measureBacklog(outbox)).rejects.toThrow(`no answer within ${DEADLINE_MS} ms`);
});

test('a count that the server has cancelled gets more time', async () => {
  const { own, outbox } = await outboxBehindLink();
  const release = await own.hold('LOCK tb_outbox_event');
  const counting = measureBacklog(outbox);
  const cancel = `
    SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  await expect.poll(() => own.query(cancel)).toHaveLength(1);
  await setTimeout(DEADLINE_MS + 500);
  release();
  expect((await counting).rows).toBe(1);
});
