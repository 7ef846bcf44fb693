import { expect, onTestFinished, test } from 'vitest';
import { refund } from '../support/events.js';
import { runCli, spawnService } from '../support/processes.js';
import { startStack } from '../support/stack.js';
import { queryValue } from './replica.js';

test('a byte that WIN1252 leaves undefined holds up no event, and spoils no other', async () => {
  const stack = await startStack({ services: ['notification-writer'] });
  const name = `${new URL(stack.database.url).pathname.slice(1)}_latin`;
  onTestFinished(async () => {
    await stack.database.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`);
    await stack.stop();
  });
  await stack.database.query(`CREATE DATABASE ${name} TEMPLATE template0 ENCODING 'WIN1252'`);
  const env = { ...stack.env, OUTBOX_DATABASE_URL: new URL(`/${name}`, stack.database.url).href };
  await runCli(['migrate', '--outbox-only'], { env });
  await queryValue(
    env.OUTBOX_DATABASE_URL,
    `SELECT belfry_publish(id, 'refund.rejected', '${JSON.stringify(refund('').data)}'::text)
     FROM unnest(ARRAY['café-1', 'odd-' || chr(129), 'café-2']) AS id`,
  );
  stack.services.relay = spawnService('outbox-relay', env);
  const ids = async () =>
    (await stack.database.query('SELECT event_id FROM tb_notification ORDER BY 1')).map((row) => row.event_id);
  await expect.poll(ids).toEqual(['café-1', 'café-2', 'odd-\ufffd']);
});
