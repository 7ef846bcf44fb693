import { afterAll, beforeAll, expect, test } from 'vitest';
import { recipientsOf, report, snapshot } from '../support/events.js';
import { membership, note, type OperatorStack, startOperatorStack } from './operator.js';

let stack: OperatorStack;
beforeAll(async () => {
  stack = await startOperatorStack();
});
afterAll(() => stack.stop());

const show = (...args: string[]) => report(stack, 'directory', 'show', ...args);

test.each([
  ['deleted', { deleted: true }],
  ['disabled', { enabled: false }],
])('forgetting a %s person says what would follow, and needs --yes', async (id, fields) => {
  await stack.deliver(snapshot('account', id, fields));
  const refusal = await stack.refusal('directory', 'forget', '--account', id);
  expect(refusal).toMatch(new RegExp(`as ${id}.*receive notifications again.*--yes`));
  await stack.deliver(note(`${id}-before`, 'T', { account: id }));
  expect(await recipientsOf(stack, `${id}-before`)).toEqual([]);

  expect(await report(stack, 'directory', 'forget', '--account', id, '--yes')).toEqual({ forgotten: true });
  await stack.deliver(note(`${id}-after`, 'T', { account: id }));
  expect(await recipientsOf(stack, `${id}-after`)).toEqual([id]);
});

test('one membership with too high a version can be forgotten', async () => {
  await stack.deliver(snapshot('account', 'm'), membership('g', 'm', { version: 1e12, member: false }));
  expect(await report(stack, 'directory', 'forget', '--account', 'm', '--group', 'g')).toEqual({ forgotten: true });
  await stack.deliver(membership('g', 'm', { version: 2 }));
  expect(await show('--account', 'm')).toMatchObject({ known: true, groups: ['g'] });
});

test('a role and a group list their members up to the limit, with the total', async () => {
  await stack.deliver(
    snapshot('account', '1', { roles: ['team'] }),
    snapshot('account', '2', { roles: ['team'], enabled: false }),
    snapshot('account', '3', { roles: ['team'] }),
    membership('team', '2'),
    membership('team', '3', { member: false }),
    membership('team', 'customer', { account_id: undefined, customer_id: '2' }),
  );
  expect(await show('--role', 'team', '--limit', '2')).toEqual({
    role: 'team',
    total: 3,
    members: [
      { kind: 'account', id: '1', state: 'enabled' },
      { kind: 'account', id: '2', state: 'disabled' },
    ],
  });
  expect(await stack.text('directory', 'show', '--group', 'team')).toBe(
    'The group team has 2 members.\n  account 2: disabled\n  customer 2: no snapshot\n',
  );
  expect(await show('--customer', '2')).toMatchObject({ known: false, groups: ['team'] });
  expect(await show('--group', 'none')).toEqual({ group: 'none', total: 0, members: [] });
});

test.each([
  ['show --role team --group team', 'Give one of --account, --customer, --shop, --role and --group.'],
  ['show --role=', 'Give one of'],
  ['forget --shop=', 'Give one of --account, --customer, --shop and --tenant.'],
  ['forget --tenant t --account 1', 'Give one of'],
  ['forget --tenant t --group team', '--group goes with --account or --customer.'],
])('directory %s is refused', async (line, cause) => {
  expect(await stack.refusal('directory', ...line.split(' '))).toContain(cause);
});
