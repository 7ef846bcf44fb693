import { expect, it } from 'vitest';
import { buildCatalog } from '../../../shared/catalog/catalog.js';
import { builtIn, entry, field } from '../../../shared/catalog/index.js';
import { findTrial, sampleFor } from './trial.js';

const catalogWith = (...recipients) =>
  buildCatalog({
    builtIn: false,
    categories: { task: { label: { en: 'Tasks' }, keptDays: 30, customers: true } },
    entries: Object.fromEntries(
      recipients.map((each, index) => [
        `type${index}`,
        entry({
          category: 'task',
          severity: 'info',
          label: { en: 'Task' },
          data: { actor: field.id(), ids: field.ids(), at: field.time(), kind: field.oneOf(['bug']), on: field.flag() },
          recipients: each,
          text: { en: () => ({ title: 'T', body: 'B' }) },
        }),
      ]),
    ),
  });

const named = (data) => ({ accounts: data.ids, except: { accounts: [data.actor] } });
const watchers = () => ({ groups: ['watchers'] });
const typesOf = (trial) => trial.events.map((event) => event.type);

it('prefers an event that names an account other than its actor', () => {
  const trial = findTrial(catalogWith(watchers, named));
  expect([typesOf(trial), trial.account]).toEqual([['type1'], '2']);
});

it('puts an account in the group of an event that names none', () => {
  expect(typesOf(findTrial(catalogWith(watchers)))).toEqual([
    'directory.account.changed',
    'directory.member.changed',
    'type0',
  ]);
});

it('finds none if each entry throws, loops or reaches only customers', () => {
  const loops = () => {
    for (;;);
  };
  expect(
    findTrial(
      catalogWith(
        () => JSON.parse(''),
        loops,
        (data) => ({ customers: data.ids }),
      ),
    ),
  ).toBeUndefined();
});

it('leaves out the sample events that a catalog would refuse', () => {
  const refund = builtIn['refund.approved'];
  const entries = { 'refund.approved': entry({ ...refund, data: { ...refund.data, bank: field.text() } }) };
  const types = (catalog) => sampleFor(catalog, 'en').map((event) => event.type);
  expect(types(buildCatalog())).toContain('refund.approved');
  expect(types(buildCatalog({ entries }))).toEqual(types(buildCatalog()).filter((type) => type !== 'refund.approved'));
  expect(types(catalogWith(named))).toEqual([]);
});
