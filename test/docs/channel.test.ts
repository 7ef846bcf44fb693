import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { operate, publishRaw } from '../faults/broker.js';
import { lowBalance, refund, resolution, snapshot, ticket } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';
import { blocks, createProject } from './manual.js';

const CATALOG = join(ROOT, 'test/support/waiting-catalog.mjs');
const [grants] = blocks('channel.md', 'SMS, e-mail and digests', 'sql');
const [commonGrants, forDeliveries, forUnread] = grants.split(/^-- For .*/m);
let stack: Stack;
let program: Child;

beforeEach(async () => {
  stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { CATALOG } });
});
afterEach(async () => {
  await program?.end('SIGKILL');
  await stack.stop();
});

/** Starts the program under a heading, with only these grants, and a gateway that prints what it is given. */
async function start(heading, ownGrants) {
  const login = await stack.database.createLogin();
  await stack.database.query((commonGrants + ownGrants).replaceAll('sender', login.name));
  const files = {
    'main.mjs': blocks('channel.md', heading, 'js')[0],
    'catalog.mjs': `export { default } from '${CATALOG}';`,
    'gateway.mjs':
      'const print = (message) => console.log(JSON.stringify(message)); export { print as sendSms, print as sendMail };',
  };
  const env = { DATABASE_URL: login.url, NATS_URL: stack.nats.url };
  program = new Child(process.execPath, ['main.mjs'], { cwd: createProject(files, ['@nats-io']), env });
}

const sent = () => (program.output().match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line));
const consumer = () => operate(stack.nats, (api) => api.consumers.info('BELFRY_EVENTS', 'sms'));

/** With the limit of the runbook's command, and no filter. */
function addConsumer() {
  const [, limit] = readFileSync(join(ROOT, 'docs/runbook.md'), 'utf8').match(/add \w+ sms .*--max-pending (\d+)/);
  const config = { durable_name: 'sms', ack_policy: 'explicit', max_ack_pending: Number(limit) };
  return operate(stack.nats, (api) => api.consumers.add('BELFRY_EVENTS', config));
}

test("the page's SMS consumer, with the grants it lists, gets the inbox's text for those who have not muted it", async () => {
  await stack.database.query("INSERT INTO tb_preference VALUES ('seller', 'account', '{wallet.low_balance}')");
  await addConsumer();
  await publishRaw(stack.nats, 'wallet.low_balance', 'not JSON');
  await stack.publish(
    snapshot('account', 'owner', { locale: 'en' }),
    snapshot('shop', 's1', { primary_account_id: 'owner', salesperson_id: 'seller' }),
    lowBalance('low', 's1', 'Shop password=Kp4vXw82q'),
  );
  await stack.drained();

  await start('An SMS consumer', forDeliveries);
  await program.waitFor(/"key"/);
  await expect.poll(consumer).toMatchObject({ num_pending: 0, num_ack_pending: 1 });
  const [{ body }] = await stack.database.query("SELECT body FROM tb_notification WHERE recipient_id = 'owner'");
  expect(body).toMatch(/^The wallet .*\*\*\*/);
  expect(sent()).toEqual([{ key: 'low account owner', recipient_kind: 'account', recipient_id: 'owner', body }]);
});

test('it sends a reminder at its time, behind 1,100 that wait on, and none for a solved ticket', async () => {
  const remind = (id, ms) =>
    ticket(id, 7, id, { to: ['ann'], remind_at: new Date(Date.now() + ms) }, 'ticket.reminder');
  await addConsumer();
  await start('An SMS consumer', forDeliveries);
  await stack.publish(...Array.from({ length: 1100 }, (_, n) => remind(`far-${n}`, 399 * 86_400_000)), refund('live'));
  await program.waitFor(/"live /);

  const soon = remind('soon', 3000);
  const solve = resolution('solve', { tenant: 7, target_type: 'ticket', target_id: 'solved' });
  await stack.publish(remind('solved', 3000), solve, soon);
  await program.waitFor(/"soon /);
  expect(Date.now()).toBeGreaterThanOrEqual(soon.data.remind_at.getTime());
  await expect.poll(consumer).toMatchObject({ num_pending: 0, num_ack_pending: 1100 });
  expect(sent().map(({ key }) => key)).toEqual(['live account 7', 'soon account ann']);
  // Those that wait have not come again.
  const { delivered } = await consumer();
  expect(delivered.consumer_seq - delivered.stream_seq).toBeLessThan(10);
});

test("the page's daily digest, with the grants it lists, mails each person what they have not read of yesterday", async () => {
  const ticketFor = (id, ...to) => ticket(id, 7, id, { to });
  await stack.publish(
    snapshot('account', 'ann', { locale: 'en' }),
    ...['old', 'first', 'second', 'today'].map((id) => ticketFor(id, 'ann')),
    ticketFor('read', 'ann', 'bob'),
  );
  await stack.drained();
  await stack.database.query(`UPDATE tb_notification SET is_read = event_id = 'read',
    created_at = created_at - interval '24 hours' * CASE event_id WHEN 'old' THEN 2 WHEN 'today' THEN 0 ELSE 1 END`);

  await start('A daily e-mail digest', forUnread);
  await program.succeeded();
  const titles = ['Ticket second', 'Ticket first'];
  expect(sent()).toMatchObject([{ recipient_kind: 'account', recipient_id: 'ann', locale: 'en', count: 2, titles }]);
});
