import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { operate, publishRaw } from '../faults/broker.js';
import { lowBalance, snapshot } from '../support/events.js';
import { ROOT, tempFolder } from '../support/run.js';
import { startStack } from '../support/stack.js';

const page = readFileSync(join(ROOT, 'docs/channel.md'), 'utf8');

/** A project with the page's program, and a gateway that prints what it is given. */
function createProject() {
  const folder = tempFolder();
  mkdirSync(join(folder, 'node_modules'));
  symlinkSync(ROOT, join(folder, 'node_modules/belfry'));
  symlinkSync(join(ROOT, 'node_modules/@nats-io'), join(folder, 'node_modules/@nats-io'));
  writeFileSync(join(folder, 'sms.mjs'), page.split('```js\n')[1].split('```')[0]);
  writeFileSync(join(folder, 'gateway.mjs'), 'export const sendSms = (sms) => console.log(JSON.stringify(sms));');
  return folder;
}

test("the page's SMS consumer, with the grants it lists, gets the inbox's text for those who have not muted it", async () => {
  const stack = await startStack({ services: ['outbox-relay', 'notification-writer'] });
  onTestFinished(() => stack.stop());
  const login = Object.assign(new URL(stack.database.url), { username: `sms_${Date.now()}`, password: 'sms' });
  const tables = /`SELECT` on (.*)\./.exec(page)[1].match(/(?<=`)\w+(?=`)/g);
  await stack.database.query(`
    CREATE ROLE ${login.username} LOGIN PASSWORD 'sms'; GRANT SELECT ON ${tables} TO ${login.username};
    INSERT INTO tb_preference VALUES ('seller', 'account', '{wallet.low_balance}')`);
  await operate(stack.nats, (api) =>
    api.consumers.add('BELFRY_EVENTS', { durable_name: 'sms', ack_policy: 'explicit' }),
  );
  await publishRaw(stack.nats, 'wallet.low_balance', 'not JSON');
  await stack.publish(
    snapshot('account', 'owner', { locale: 'en' }),
    snapshot('shop', 's1', { primary_account_id: 'owner', salesperson_id: 'seller' }),
    lowBalance('low', 's1', 'Shop password=Kp4vXw82q'),
  );
  await stack.drained();

  const env = { DATABASE_URL: login.href, NATS_URL: stack.nats.url };
  const consumer = new Child(process.execPath, ['sms.mjs'], { cwd: createProject(), env });
  onTestFinished(() => consumer.end('SIGKILL'));
  const acknowledged = () => operate(stack.nats, (api) => api.consumers.info('BELFRY_EVENTS', 'sms'));
  await consumer.waitFor(/"key"/);
  await expect.poll(acknowledged).toMatchObject({ num_pending: 0, num_ack_pending: 1 });
  const [{ body }] = await stack.database.query("SELECT body FROM tb_notification WHERE recipient_id = 'owner'");
  expect(body).toMatch(/^The wallet .*\*\*\*/);
  expect(
    consumer
      .output()
      .match(/^\{.*/gm)
      .map((line) => JSON.parse(line)),
  ).toEqual([{ key: 'low account owner', recipient_kind: 'account', recipient_id: 'owner', body }]);
});
