import { expect, test } from 'vitest';
import { texts } from './browser.js';
import { refundRef, titles, type Visitor } from './visitor.js';
import { type User, World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const expired = ({ token }: User) => `${token.slice(0, -8)}AAAAAAAA`;

test('a renewal that hangs is given up after 10 s, and asked for again', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user, { panel });
  await visitor.setHost({ token: expired(user), renewedToken: user.token });
  await visitor.page.evaluate('void (host.brokenRenewal = () => new Promise(() => undefined))');
  await user.receive(1);
  await visitor.poll();
  await visitor.wait(10);
  await visitor.panel.locator('[part=connection]').waitFor();
  await visitor.setHost({ brokenRenewal: null });
  await visitor.wait(5);
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
});

test('a renewal that rejects means signed out', async () => {
  const user = await world.user(1);
  const visitor = await world.visit(user, { panel });
  await visitor.setHost({ token: expired(user) });
  await visitor.page.evaluate(`void (host.brokenRenewal = () => Promise.reject(new Error('The session has ended.')))`);
  await visitor.poll();
  await texts(visitor.panel.locator('[part=connection] span')).toEqual([expect.stringContaining('signed out')]);
});

/** Opens the centre with an opaque token, which then expires. Its renewal belongs to `next`. */
async function visitUntilExpired(user: User, next: User, meanwhile?: (visitor: Visitor) => unknown): Promise<Visitor> {
  const tokens: Record<string, string> = { 'Bearer first': user.token, 'Bearer second': next.token };
  const gateway = ({ page }: Visitor) =>
    page.route(/notifications/, (route) => {
      const headers = route.request().headers();
      return route.continue({ headers: { ...headers, authorization: `Bearer ${tokens[headers.authorization]}` } });
    });
  const visitor = await world.visit(user, { panel, host: { token: 'first', renewedToken: 'second' }, before: gateway });
  await visitor.panel.getByRole('button', { name: 'Mute this type' }).waitFor();
  await visitor.settled();
  await meanwhile?.(visitor);
  tokens['Bearer first'] = expired(user);
  return visitor;
}

const mutable = { category: 'sync', type: 'card_sync.failed' };

test.each(['Mark all read', 'Mute this type'])('"%s" is not repeated with a renewed opaque token', async (name) => {
  const next = await world.user([{ ...mutable, title: 'second' }]);
  const visitor = await visitUntilExpired(await world.user([mutable]), next);
  await visitor.panel.getByRole('button', { name }).click();
  await texts(titles(visitor.panel)).toEqual(['second']);
  await visitor.settled();
  const preferences = await world.stack.database.query('SELECT FROM tb_preference WHERE recipient_id = $1', [next.id]);
  expect([await next.unread(), preferences]).toEqual([['second'], []]);
});

test("one row's mark is repeated with a renewed opaque token, and read-all works from then on", async () => {
  const user = await world.user([mutable, {}]);
  const visitor = await visitUntilExpired(user, user);
  await visitor.panel.getByText('N1').click();
  await expect.poll(user.unread).toEqual(['N2']);
  await visitor.readAll('Mark all read (1)');
  expect(await user.unread()).toEqual([]);
});

test('a click that renews an opaque token still leads to the target, and the filters stay', async () => {
  const user = await world.user([{ ...mutable, ...refundRef(7) }]);
  const visitor = await visitUntilExpired(user, user, (visitor) => visitor.choose('Severity', 'Info'));
  await visitor.panel.getByText('N1').click();
  await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  await visitor.settled();
  await texts(visitor.panel.locator('option:checked')).toContain('Info');
});

test('a read-all that is not repeated says so', async () => {
  const user = await world.user([mutable]);
  const visitor = await visitUntilExpired(user, user);
  await visitor.panel.getByRole('button', { name: 'Mark all read' }).click();
  await expect.poll(() => visitor.page.evaluate('host.renewals')).toBe(1);
  await visitor.poll();
  expect(await visitor.panel.getByRole('alert').allInnerTexts()).toEqual([
    expect.stringContaining('could not be marked'),
  ]);
});
