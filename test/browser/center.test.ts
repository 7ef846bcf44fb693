import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { titles } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const center = (user: User) => world.visit(user, { panel: 'belfry-center' });

test('filters by category, type, severity and read state', async () => {
  const visitor = await center(
    await world.user([
      { category: 'sync', type: 'card_sync.failed', severity: 'error' },
      { type: 'refund.rejected', severity: 'warning' },
      { severity: 'warning' },
      { is_read: true },
      {},
    ]),
  );
  for (const [filter, label, shown] of [
    ['Category', 'Approval', ['N5', 'N4', 'N3', 'N2']],
    ['Type', 'Refund request approved', ['N5', 'N4', 'N3']],
    ['Severity', 'Info', ['N5', 'N4']],
    ['Status', 'Read', ['N4']],
    ['Status', 'Unread', ['N5']],
    ['Category', 'Sync', []],
  ] as const) {
    await visitor.choose(filter, label);
    await texts(titles(visitor.panel)).toEqual(shown);
  }
  await texts(visitor.panel.getByLabel('Type').locator('option')).toEqual(['All', 'Card sync failed']);
  await visitor.panel.getByRole('button', { name: 'Clear filters' }).click();
  await texts(titles(visitor.panel)).toHaveLength(5);
  await texts(visitor.panel.locator('option:checked')).toEqual(['All', 'All', 'All', 'All']);
});

test('pages on the server, and leaves a page that has emptied', async () => {
  const visitor = await center(await world.user(41));
  await visitor.choose('Status', 'Unread');
  for (const first of ['N21', 'N1']) {
    await visitor.panel.getByLabel('Next page').click();
    await texts(titles(visitor.panel).first()).toEqual([first]);
  }
  await texts(visitor.panel.locator('[part=pager] span')).toEqual(['41 in total', 'Page 3 of 3']);
  expect(await visitor.panel.getByLabel('Next page').isDisabled()).toBe(true);
  await visitor.readAll('Mark all read (41)');
  await visitor.panel.getByText('No matching notifications').waitFor();
  expect(await visitor.panel.getByText('41 marked as read.').count()).toBe(1);
  expect(await visitor.panel.locator('[part=pager]').count()).toBe(0);
});

test('any page is one step away, and a number past the end gives the last', async () => {
  const visitor = await center(await world.user(250));
  await visitor.goToPage(12);
  await texts(titles(visitor.panel).first()).toEqual(['N30']);
  await visitor.goToPage(99);
  await texts(titles(visitor.panel).first()).toEqual(['N10']);
  expect(await visitor.panel.getByLabel('Go to page').inputValue()).toBe('13');
});

test('a refresh of an open centre makes two requests, and three with a thread expanded', async () => {
  const visitor = await center(await world.user(Array(3).fill({ thread: 1 })));
  const requestsOfPoll = async () => {
    await visitor.settled();
    visitor.requests.length = 0;
    await visitor.poll();
    return visitor.requests.length;
  };
  expect(await requestsOfPoll()).toBe(2);
  await visitor.panel.getByRole('button', { name: '3 notifications' }).click();
  await texts(titles(visitor.panel)).toHaveLength(3);
  expect(await requestsOfPoll()).toBe(3);
});

test("the customers' list uses only their routes", async () => {
  const user = await world.user([{ category: 'sync' }, {}, { ref_type: 'refund_detail', ref_id: '1' }], 'customer');
  const visitor = await world.visit(user, { panel: 'belfry-list' });
  await texts(titles(visitor.panel)).toEqual(['N3', 'N2']);
  await visitor.panel.getByText('N3').click();
  await expect.poll(user.unread).toEqual(['N1', 'N2']);
  await visitor.readAll('Mark all read (1)');
  expect(await user.unread()).toEqual(['N1']);
  await visitor.bell.click();
  await texts(visitor.drawer.getByRole('tab')).toEqual(['All', 'Approval', 'Expiry']);
  await visitor.settled();
  expect(visitor.requests.filter((request) => /target|summary/.test(request))).toEqual([]);
});

test.each([
  ['a reset', 'host.inbox.reset()'],
  [
    'a new store',
    `import('/inbox.min.js').then(({ createInbox }) => {
    const options = { baseUrl: host.apiUrl, family: 'admin', getToken: () => host.token };
    document.querySelector('belfry-center').inbox = createInbox(options);
  })`,
  ],
])('a search that is being typed does not pass to the next user, after %s', async (_, changeUser) => {
  const visitor = await center(await world.user(1));
  const search = visitor.panel.locator('[part=search]');
  await search.fill('salary');
  await visitor.setHost({ token: (await world.user([{ title: 'next' }])).token });
  await visitor.page.evaluate(changeUser);
  await texts(titles(visitor.panel)).toEqual(['next']);
  await visitor.wait(1);
  await visitor.settled();
  expect([await search.inputValue(), visitor.requests.filter((request) => /salary/.test(request))]).toEqual(['', []]);
});
