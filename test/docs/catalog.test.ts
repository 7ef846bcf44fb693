import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { buildCatalog } from '../../shared/catalog/catalog.js';
import { describeTypes } from '../../shared/catalog/describe.js';
import { preview } from '../../shared/catalog/index.js';
import { runCli } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { startStack } from '../support/stack.js';
import { expectGenerated, table } from './generated.js';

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

const page = readFileSync(join(ROOT, 'docs/catalog.md'), 'utf8');
const block = (language) => page.split(`\`\`\`${language}\n`)[1].split('```')[0];

it("shows a team's module that gives the output shown", async () => {
  const cwd = tempFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/belfry'));
  writeFileSync(join(cwd, 'catalog.mjs'), block('js'));
  const env = { CATALOG: './catalog.mjs', LOCALE: 'en' };
  const { stdout } = await runCli(['catalog', 'check', '-'], { cwd, env, input: block('json') });
  expect(stdout).toBe(block('text'));
});

it('has a recipe for a recurring condition that gives one thread, withdraws it, and warns again later', async () => {
  const [warn, resolve] = block('sql').split('\n\n');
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
