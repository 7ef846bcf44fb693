import { jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { count, recipientsOf, report, snapshot } from '../support/events.js';
import { runCli } from '../support/processes.js';
import { startNats } from '../support/servers.js';
import { membership, note, type OperatorStack, PRIVATE_TEXT, startOperatorStack } from './operator.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack();
});
afterAll(() => stack.stop());

/** The tables in which some row holds the text. */
async function tablesWith(text: string): Promise<string[]> {
  const tables = await stack.database.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public' ORDER BY 1");
  const found = [];
  for (const { tablename } of tables) {
    if (await count(stack, `${tablename} AS row WHERE row::text LIKE '%${text}%'`)) found.push(tablename);
  }
  return found;
}

const insertRows = (id: string, rows: number) => `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body)
  SELECT 'bulk-' || n, 'account', '${id}', 'system', 'system.alert', 'info', '', '' FROM generate_series(1, ${rows}) AS n`;

test('erasing leaves only a marker and the audit, whatever is published or read again afterwards', async () => {
  const id = 'leaver';
  const about = (version: number) => [
    snapshot('account', id, { version, roles: ['ops'], locale: 'de', time_zone: 'Europe/Berlin' }),
    snapshot('shop', 'owned', { version, primary_account_id: id, salesperson_id: 'colleague' }),
    snapshot('shop', 'served', { version, primary_account_id: 'colleague', salesperson_id: id }),
    { ...membership('team', id, { version }), event_id: `joined-${version}` },
    note(`named-${version}`, 'T', { account: id }),
    note(`shop-${version}`, 'T', { shop: 'owned' }),
    note(`excepted-${version}`, 'T', { group: 'team', except: id }),
  ];
  await stack.deliver(...about(1));
  await stack.database.query(`${insertRows(id, 6000)};
    INSERT INTO tb_preference (recipient_kind, recipient_id, muted_types) VALUES ('account', '${id}', '{note.open}')`);
  expect(await stack.refusal('erase', '--account', id)).toMatch(/6002 notifications, 4 memberships.*--yes/);
  expect(await tablesWith(id)).toHaveLength(6);

  expect(await report(stack, 'erase', '--account', id, '--yes')).toMatchObject({
    deleted: { notifications: 6002, preferences: 1, memberships: 4, skipped: 1 },
    remains: { stream: { until: expect.any(String) }, no_recipient: { events: 1 } },
  });
  expect(await tablesWith(id)).toEqual(['tb_audit_event', 'tb_directory_recipient']);
  expect(await recipientsOf(stack, 'shop-1')).toEqual(['colleague']);

  const connection = await connect({ servers: stack.nats.url });
  onTestFinished(() => connection.close());
  await (await jetstreamManager(connection)).consumers.delete('BELFRY_EVENTS', 'notification-writer');
  await stack.deliver(...about(Number.MAX_SAFE_INTEGER));
  expect(await recipientsOf(stack, `shop-${Number.MAX_SAFE_INTEGER}`)).toEqual(['colleague']);
  expect(await tablesWith(id)).toEqual(['tb_audit_event', 'tb_directory_recipient']);
  expect(await report(stack, 'directory', 'show', '--account', id)).toMatchObject({
    erased: true,
    deleted: true,
    roles: [],
    locale: null,
    time_zone: null,
  });
});

test('erasing a customer leaves the account of that id, says what remains, and only forget --yes lifts it', async () => {
  await stack.deliver(note('both', 'T', { account: '5', customer: '5' }));
  const text = await stack.text('erase', '--customer', '5', '--yes', '--operator', 'privacy');
  expect(text).toMatch(/Erased customer 5: 1 notification,.*The stream, until \d{4}-.*Dead letters: 0, until/s);
  expect(text).not.toContain(PRIVATE_TEXT);
  expect(await stack.database.query("SELECT recipient_kind FROM tb_notification WHERE event_id = 'both'")).toEqual([
    { recipient_kind: 'account' },
  ]);
  const audited = "tb_audit_event WHERE action = 'operator.erase' AND actor = 'operator:privacy'";
  expect(await count(stack, `${audited} AND detail->>'customer' = '5'`)).toBe(1);

  expect(await stack.refusal('directory', 'forget', '--customer', '5')).toContain('as erased');
  await stack.text('directory', 'forget', '--customer', '5', '--yes');
  await stack.deliver(note('back', 'T', { customer: '5' }));
  expect(await recipientsOf(stack, 'back')).toEqual(['5']);
});

test('erasing ends well where the command cannot read the stream', async () => {
  const withoutStream = await startNats();
  onTestFinished(() => withoutStream.kill());
  const erased = await runCli(['erase', '--account', 'far', '--yes'], {
    env: { ...stack.env, NATS_URL: withoutStream.url },
  });
  expect(erased).toMatchObject({ code: 0, stdout: expect.stringContaining('7 days by default') });
});
