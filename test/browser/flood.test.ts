import { beforeAll, expect, test } from 'vitest';
import { alert, lowBalance, refund, snapshot } from '../support/events.js';
import { texts } from './browser.js';
import { titles } from './visitor.js';
import { type User, World } from './world.js';

const world = new World({ services: ['outbox-relay', 'notification-writer', 'query-api'] });
const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));
let operator: User;
let owner: User;

// The one that matters comes first, and the flood goes on top of it.
beforeAll(async () => {
  const { publish, drained } = world.stack;
  [operator, owner] = [await world.user(), await world.user()];
  await publish(
    snapshot('account', operator.id, { roles: ['ops'] }),
    snapshot('account', owner.id),
    snapshot('shop', 'S1', { primary_account_id: owner.id }),
  );
  await drained();
  await publish(
    alert('alert', { title: 'Database disk is full', severity: 'critical', roles: ['ops'] }),
    refund('refund', owner.id),
  );
  await drained();

  const expires_at = new Date(Date.now() + 7 * 86_400_000).toISOString();
  const failure = (index: number) => ({
    event_id: `sync-${index}`,
    type: 'card_sync.failed',
    data: { integration_log_id: index + 1, iccid: `C${index}`, reason: 'Carrier timed out' },
  });
  const night = (day: number) => [
    ...times(400, (card) => ({
      event_id: `package-${day}-${card}`,
      type: 'package.expiring',
      data: { shop_id: 'S1', package_name: '10 GB', asset_type: 'card', asset_id: `C${card}`, expires_at },
    })),
    { event_id: `assets-${day}`, type: 'asset.expiring', data: { shop_id: 'S1', count: 400, expires_at } },
    ...times(35, (index) => lowBalance(`wallet-${day}-${index}`, 'S1')),
  ];
  await publish(...times(2000, failure), ...night(1), ...night(2));
  await drained();
});

test.each([
  { who: 'an operator', user: () => operator, unread: 2001, title: 'Database disk is full', threads: [2000] },
  { who: 'a shop owner', user: () => owner, unread: 873, title: 'Refund request rejected', threads: [70, 2, 800] },
])(
  "after a flood, $who finds $title on the drawer's first screen, on a phone",
  async ({ user, unread, title, threads }) => {
    expect(await user().unread()).toHaveLength(unread);
    const visitor = await world.visit(user(), { viewport: { width: 390, height: 844 } });
    await visitor.bell.click();
    await texts(visitor.drawer.locator('[part=thread-toggle]')).toEqual(
      threads.map((count) => `${count.toLocaleString('en')} notifications`),
    );
    const found = await titles(visitor.drawer).getByText(title).boundingBox();
    const screen = await visitor.drawer.getByRole('tabpanel').boundingBox();
    expect(found && screen && found.y + found.height < screen.y + screen.height).toBe(true);
  },
);
