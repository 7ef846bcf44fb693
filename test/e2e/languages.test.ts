// Neither LOCALE nor TIME_ZONE is set, so the example catalog's own defaults apply.
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { createChannel } from '../../shared/channel/index.js';
import { scrape } from '../ops/scrape.js';
import { apiData, membership, snapshot } from '../support/events.js';
import { ROOT } from '../support/run.js';
import { type Stack, startStack } from '../support/stack.js';

const CATALOG = join(ROOT, 'examples/tasks/catalog.mjs');
const due = {
  event_id: 'due',
  type: 'task.due',
  data: { org_id: 1, task_id: 1, task_title: 'T', due_at: '2030-03-04T08:00Z' },
};
const SHOWN = {
  ambiguous: '„T“ ist am 4. März 2030 um 08:00 UTC fällig.',
  india: '“T” is due on March 4, 2030 at 1:30 PM GMT+5:30.',
  japan: '“T” is due on March 4, 2030 at 5:00 PM GMT+9.',
  old: '“T” is due on March 4, 2030 at 8:00 AM UTC.',
  plain: '“T” is due on March 4, 2030 at 8:00 AM UTC.',
};
const byPerson = (rows) => Object.fromEntries(rows.map((row) => [row.recipient_id, row.body.replace(/\s/g, ' ')]));
const show = async (id) => (await stack.cli(['directory', 'show', '--account', id])).stdout;
let stack: Stack;

beforeAll(async () => {
  stack = await startStack({ env: { CATALOG } });
  // As release 0.2.0 stored them.
  await stack.database.query(`
    INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale, time_zone)
    VALUES ('account', 'old', 1, true, false, '{}', 'english', 'BST')`);
  await stack.publish(
    ...[...Object.keys(SHOWN), 'off'].map((account_id) => membership('watchers:1:1', { account_id })),
    { ...snapshot('account', 'ambiguous', { locale: 'de_DE.UTF-8', time_zone: 'CST' }), event_id: 'ambiguous' },
    snapshot('account', 'india', { time_zone: '+05:30' }),
    snapshot('account', 'japan', { locale: 'ja-JP', timeZone: 'UTC+9' }),
    snapshot('account', 'off', { enabled: 'f', roles: undefined, role: 'admin' }),
    due,
  );
  await stack.drained();
});
afterAll(() => stack.stop());

test("the writer writes in each person's language and zone, or else in the catalog's", async () => {
  expect(byPerson(await stack.database.query('SELECT recipient_id, body FROM tb_notification'))).toEqual(SHOWN);
});

test('a channel gives the same texts', async () => {
  const channel = createChannel({ databaseUrl: stack.database.url, catalog: (await import(CATALOG)).default });
  onTestFinished(() => channel.close());
  const deliveries = [];
  for await (const delivery of channel.deliveries(due)) deliveries.push(delivery);
  expect(byPerson(deliveries)).toEqual(SHOWN);
  expect(deliveries).toContainEqual(expect.objectContaining({ recipient_id: 'old', locale: 'en', time_zone: 'UTC' }));
});

test.each([
  ['', 'Tasks'],
  ['ja-JP', 'Tasks'],
  ['zh-HK', '任务'],
])('locale=%s gives the label %s', async (locale, label) => {
  expect((await apiData(stack, 'plain', `/categories?locale=${locale}`))[0].label).toBe(label);
});

test('what is unusable is in the trace, a metric and the directory, until a snapshot corrects it', async () => {
  expect((await stack.cli(['trace', 'ambiguous'])).stdout).toMatch(/delivered.*unusable: data\.time_zone must be/s);
  expect(await scrape(stack.services['notification-writer'])).toEqual(
    expect.arrayContaining([
      'belfry_directory_unusable_fields_total{field="locale"} 0',
      'belfry_directory_unusable_fields_total{field="time_zone"} 1',
      'belfry_directory_unusable_fields_total{field="roles"} 1',
    ]),
  );
  expect(await show('ambiguous')).toContain('unusable: data.time_zone must be an IANA time zone');
  expect(await show('off')).toMatch(/enabled: false.*unusable: data\.role is not a field/s);
  expect(await show('old')).toMatch(/unusable: data\.locale .*\nunusable: data\.time_zone /);

  await stack.publish(snapshot('account', 'ambiguous', { version: 2, time_zone: 'America/Chicago' }));
  await stack.drained();
  expect(await show('ambiguous')).not.toContain('unusable');
});
