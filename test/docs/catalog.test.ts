import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { describeTypes } from '../../shared/catalog/describe.js';
import { preview } from '../../shared/catalog/index.js';
import { count, refund } from '../support/events.js';
import { runCli } from '../support/processes.js';
import { ROOT } from '../support/run.js';
import { startStack } from '../support/stack.js';
import { expectGenerated, table } from './generated.js';
import { blocks, createProject } from './manual.js';

const catalog = buildCatalog();
const types = describeTypes(catalog, 'en');
const render = (type, data) => preview({ event_id: 'e', type, data }).notification;
const code = (names) => names.map((name) => `\`${name}\``).join(', ');

/** Values that fit a field. A text or an id is the field's own name, so that the draft shows where it went. */
function samplesOf(name, property) {
  // An optional field's first choice is its present value.
  const schema = property.title ? property : (property.anyOf?.[0] ?? property);
  if (schema.title === 'flag') return [true, false];
  if (schema.title === 'word') return schema.anyOf[0].enum;
  if (schema.title === 'time') return ['2027-01-02T00:00:00Z'];
  return [['amount', 'count'].includes(schema.title) ? 1 : schema.type === 'array' ? [name] : name];
}

/** What a type gives with its required fields, and with each field's other values. */
function draftsOf({ type, schema: { properties, required } }) {
  const base = Object.fromEntries(required.map((name) => [name, samplesOf(name, properties[name])[0]]));
  const changes = Object.entries(properties).flatMap(([name, schema]) =>
    samplesOf(name, schema).map((value) => ({ [name]: value })),
  );
  return changes.map((change) => render(type, { ...base, ...change }));
}

const recipientsOf = (draft) =>
  draft.everyone
    ? `all ${draft.everyone}`
    : ['accounts', 'shops', 'customers', 'roles']
        .filter((kind) => draft[kind].length > 0)
        .map(
          (kind) =>
            `${draft[kind].length > 1 || draft[kind][0].endsWith('s') ? kind : kind.slice(0, -1)} ${code(draft[kind])}`,
        )
        .join(' and ');
const targetOf = (draft) => (draft.ref_type ? `${code([draft.ref_type])} (${draft.ref_id ?? draft.ref_key})` : 'none');
const alternatives = (drafts, describe) => [...new Set(drafts.map(describe))].join('; or ');

it('lists every built-in type', async () => {
  const rows = types
    .filter((type) => type.category)
    .map((type) => [
      code([type.type]),
      `${type.category}, ${type.severity}`,
      code(type.fields),
      alternatives(draftsOf(type), recipientsOf),
      alternatives(draftsOf(type), targetOf),
    ]);
  const header = ['Type', 'Category, severity', 'Data (`?` is optional)', 'Recipients', 'Target'];
  await expectGenerated('catalog.md', 'types', table([header, ...rows]));
});

it('lists the directory types', async () => {
  const rows = types
    .filter((type) => type.type.startsWith('directory.'))
    .map((type) => [code([type.type]), code(type.fields)]);
  await expectGenerated('directory.md', 'directory-types', table([['Type', 'Data (`?` is optional)'], ...rows]));
});

it("shows what catalog check prints with the tutorial's catalog", async () => {
  const shown = (language) => blocks('catalog.md', 'Writing a catalog', language)[0];
  const cwd = createProject({ 'catalog.mjs': blocks('tutorial.md', '2. Write a catalog', 'js')[0] });
  const env = { CATALOG: './catalog.mjs' };
  const { stdout } = await runCli(['catalog', 'check', '-'], { cwd, env, input: shown('json') });
  expect(stdout).toBe(shown('text'));
});

async function startWriting(CATALOG) {
  const stack = await startStack({ services: ['outbox-relay', 'notification-writer'], env: { CATALOG } });
  onTestFinished(() => stack.stop());
  return stack;
}

it('has a recipe for a reminder that is written at its time, unless the task has been completed', async () => {
  const example = join(ROOT, 'examples/tasks/catalog.mjs');
  const [, quoted] = readFileSync(join(ROOT, 'docs/catalog.md'), 'utf8').match(/`task.reminder` has `(.*?)`/);
  expect(readFileSync(example, 'utf8')).toContain(quoted);
  const [remind, complete] = blocks('catalog.md', 'Reminders', 'sql')[0].replace('1 day', '3 seconds').split('\n\n');
  const stack = await startWriting(example);
  await stack.database.query([remind, remind.replaceAll('55', '56'), complete].join('\n'));
  const outcomes = "SELECT outcome FROM tb_event_outcome WHERE type = 'task.reminder' ORDER BY event_id";
  await expect.poll(() => stack.database.query(outcomes)).toEqual([{ outcome: 'cancelled' }, { outcome: 'delivered' }]);
  const rows = `SELECT ref_id, created_at > published_at + interval '2.5 seconds' AS waited
    FROM tb_notification JOIN tb_event_outcome USING (event_id)`;
  expect(await stack.database.query(rows)).toEqual([{ ref_id: '56', waited: true }]);
});

it('has a recipe for a bulk that reaches everybody once, and that a later event overtakes', async () => {
  const folder = createProject({ 'catalog.mjs': blocks('catalog.md', 'Bulk events', 'js')[0] });
  const stack = await startWriting(join(folder, 'catalog.mjs'));
  await stack.database.query(`INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
    SELECT 'account', n, 1, true, false, '{}' FROM generate_series(1, 6000) AS n`);
  const announcement = { event_id: 'bulk', type: 'system.announcement', data: { title: 'News', message: 'For all' } };
  await stack.publish(announcement, refund('live'));
  await expect.poll(() => count(stack, "tb_event_outcome WHERE outcome = 'delivered'")).toBe(2);
  expect(await count(stack, "tb_notification WHERE event_id = 'bulk'")).toBe(6000);
  const [last] = await stack.database.query('SELECT event_id FROM tb_notification ORDER BY id DESC LIMIT 1');
  expect(last.event_id).toBe('bulk');
});

it('has a recipe for a recurring condition that gives one thread, withdraws it, and warns again later', async () => {
  const [warn, resolve] = blocks('publishing.md', 'A condition that recurs', 'sql')[0].split('\n\n');
  const stack = await startStack();
  try {
    const run = async (...statements) => {
      for (const statement of statements) await stack.database.query(statement);
      await stack.drained();
      const headers = { authorization: `Bearer ${await stack.token('account', 1)}` };
      const response = await fetch(`${stack.apiUrl}/api/admin/notifications?threaded=true`, { headers });
      return (await response.json()).data.items.map((item) => item.thread.count);
    };
    const data = { shop_id: 7, version: 1, primary_account_id: 1 };
    await stack.publish({ event_id: 'shop', type: 'directory.shop.changed', data });
    expect(await run(warn, warn, warn.replace('2027-01-02', '2027-01-03'))).toEqual([2]);
    expect(await run(resolve)).toEqual([]);
    expect(await run(warn.replace('after-31', 'after-32'))).toEqual([1]);
  } finally {
    await stack.stop();
  }
});
