import { expect, test } from 'vitest';
import { hasFocus, texts } from './browser.js';
import { refundRef, row, titles, type Visitor } from './visitor.js';
import { World } from './world.js';

const world = new World();
const panel = 'belfry-center';
const warnings = (count: number) => Array(count).fill({ severity: 'warning', ...refundRef(7) });

test.each(['plain', 'react', 'vue'] as const)(
  'Back returns to the filters, page, scroll and row, in %s',
  async (app) => {
    const user = await world.user([...warnings(50), {}]);
    const visitor = await world.visit(user, { app, panel: app === 'plain' ? panel : undefined, realTime: true });
    const { page } = visitor;
    await visitor.choose('Severity', 'Warning');
    await visitor.goToPage(2);
    await texts(titles(visitor.panel).first()).toEqual(['N30']);
    const title = visitor.panel.getByRole('button', { name: 'N15' });
    await title.scrollIntoViewIfNeeded();
    const scrolled = await page.evaluate('scrollY');
    expect(scrolled).toBeGreaterThan(500);
    await title.click();
    await page.getByRole('heading', { name: 'Refund' }).waitFor();
    await user.receive(warnings(3));

    await page.goBack();
    await texts(titles(visitor.panel).first()).toEqual(['N30']);
    await texts(visitor.panel.locator('option:checked')).toEqual(['All', 'All', 'Warning', 'All']);
    await expect.poll(() => page.evaluate('scrollY')).toBe(scrolled);
    expect(await hasFocus(title)).toBe(true);
    await texts(visitor.panel.locator('[part=new]')).toEqual(['3 new notifications']);
  },
);

test("one user's place is not the next one's, and the storage holds no token", async () => {
  const [first, second] = [await world.user(warnings(30)), await world.user(2)];
  const visitor = await world.visit(first, { panel });
  await visitor.choose('Severity', 'Warning');
  await visitor.page.addInitScript(`host.token = '${second.token}'`);
  await visitor.page.reload();
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
  const stored = await visitor.page.evaluate<string>('JSON.stringify(sessionStorage)');
  expect(stored).toContain('warning');
  expect(stored).not.toMatch(new RegExp(`${first.id}|${first.token}`));
});

test('the place outlives a sign-in that ends only after the page has loaded', async () => {
  const user = await world.user([...warnings(1), {}]);
  const visitor = await world.visit(user, { panel });
  await visitor.choose('Severity', 'Warning');
  await visitor.page.addInitScript('host.token = null');
  await visitor.page.reload();
  await visitor.panel.getByText('You are signed out').waitFor();
  await visitor.page.evaluate(`host.token = '${user.token}'; host.inbox.reset()`);
  await texts(titles(visitor.panel)).toEqual(['N1']);
});

test('"View all notifications" leads to the top, with no filters', async () => {
  const visitor = await world.visit(await world.user([...warnings(1), {}]), { app: 'vue' });
  await visitor.choose('Severity', 'Warning');
  await visitor.panel.getByText('N1').click();
  await visitor.page.getByRole('heading', { name: 'Refund' }).waitFor();
  await visitor.bell.click();
  await visitor.drawer.getByRole('link').click();
  await texts(titles(visitor.panel)).toEqual(['N2', 'N1']);
});

test('a host reads and sets the query, and hears of changes that it did not make', async () => {
  const visitor = await world.visit(await world.user([...warnings(25), { category: 'sync' }]), { panel });
  const inPage = (script: string) =>
    visitor.page.evaluate(`{ const center = document.querySelector('${panel}'); ${script} }`);
  await inPage(`host.heard = []; addEventListener('belfry-query', ({ detail }) => host.heard.push(detail.search))`);
  await inPage(`center.query = '?severity=warning&page=2&utm=x'`);
  await texts(titles(visitor.panel).first()).toEqual(['N5']);
  expect(await inPage('center.query')).toEqual({ severity: 'warning', page: 2 });

  await visitor.choose('Status', 'Unread');
  expect(await inPage('host.heard')).toEqual(['severity=warning&is_read=false']);
  visitor.requests.length = 0;
  await inPage(`center.query = { is_read: false, severity: 'warning', page: 1 }`);
  await visitor.settled();
  expect(visitor.requests).toEqual([]);

  await inPage(`center.query = { category: ['sync', 'system'] }`);
  await texts(titles(visitor.panel)).toEqual(['N26']);
  await texts(visitor.panel.locator('option:checked')).toEqual(['Sync/System', 'All', 'All', 'All']);

  // The host's query also outranks the place that a new element would return to.
  await inPage(
    `center.replaceWith(Object.assign(document.createElement('${panel}'), { inbox: host.inbox, query: 'page=2' }))`,
  );
  await texts(titles(visitor.panel).first()).toEqual(['N6']);
});

test('a query that the server refuses can be cleared', async () => {
  const visitor = await world.visit(await world.user(1), { panel });
  await visitor.page.evaluate(`document.querySelector('${panel}').query = 'category=gone'`);
  await visitor.panel.getByRole('button', { name: 'Clear filters' }).click();
  await texts(titles(visitor.panel)).toEqual(['N1']);
});

test('an arrival is shown at once, unless it would push away the row that is being read', async () => {
  const user = await world.user(25);
  const visitor = await world.visit(user, { panel, viewport: { width: 1280, height: 2600 } });
  await row(visitor.panel, 'N7').click();
  await user.receive(1);
  await visitor.poll();
  await texts(titles(visitor.panel).first()).toEqual(['N26']);
  await texts(titles(visitor.panel).last()).toEqual(['N7']);

  await user.receive(1);
  await visitor.poll();
  await texts(visitor.panel.locator('[part=new]')).toEqual(['1 new notification']);
  await texts(titles(visitor.panel).last()).toEqual(['N7']);
});

test('the focus is never under the sticky header, going backwards or to the next page', async () => {
  const visitor = await world.visit(await world.user(60), { panel });
  const { page } = visitor;
  const topOfFocus = () =>
    visitor.panel.evaluate((panel) => (panel.getRootNode() as ShadowRoot).activeElement?.getBoundingClientRect().top);
  await visitor.panel.getByRole('button', { name: 'N41' }).focus();
  for (let step = 0; step < 40; step++) {
    await page.keyboard.press('Shift+Tab');
    expect(await topOfFocus()).toBeGreaterThanOrEqual(60);
  }
  await visitor.panel.getByLabel('Next page').press('Enter');
  await expect.poll(() => hasFocus(visitor.panel.locator('#feed'))).toBe(true);
  expect(await topOfFocus()).toBeGreaterThanOrEqual(60);
});

const withoutNavigationApi = ({ page }) => page.addInitScript('delete window.navigation');

test.each([
  ['plain', 'with', undefined],
  ['vue', 'with', undefined],
  ['vue', 'without', withoutNavigationApi],
] as const)(
  "the host's own link starts afresh, and Back and a reload do not: %s, %s the Navigation API",
  async (app, _, before) => {
    const user = await world.user(warnings(21));
    const visitor = await world.visit(user, {
      app,
      before,
      panel: app === 'plain' ? panel : undefined,
      realTime: true,
    });
    const { page } = visitor;
    const centerUrl = page.url();
    const openRecord = async () => {
      await texts(titles(visitor.panel)).toEqual(['N1']);
      await visitor.panel.getByRole('button', { name: 'N1' }).press('Enter');
      await page.getByRole('heading', { name: 'Refund' }).waitFor();
    };
    await visitor.choose('Severity', 'Warning');
    await visitor.goToPage(2);
    await page.reload();
    await openRecord();
    await page.goBack();
    await openRecord();
    await user.receive([{ title: 'new' }]);

    await page.evaluate(`{
    const link = Object.assign(document.createElement('a'), { href: '${centerUrl}', textContent: 'Mine' });
    if (${app !== 'plain'}) link.onclick = () => (host.inbox.navigate(link.href), false);
    document.querySelector('header').append(link);
  }`);
    await page.getByRole('link', { name: 'Mine' }).click();
    await texts(titles(visitor.panel).first()).toEqual(['new']);
  },
);

async function searchFor({ panel }: Visitor, words: string): Promise<void> {
  await panel.getByRole('searchbox').fill(words);
  await panel.getByRole('searchbox').press('Enter');
  await panel.getByText('No matching notifications').waitFor();
}

test("a search stays in another tenant, but is not the next user's when the tenant changes too", async () => {
  const second = await world.user([{ title: 'second' }]);
  const visitor = await world.visit(await world.user(1), { panel });
  const search = visitor.panel.getByRole('searchbox');
  await searchFor(visitor, 'dismissal');
  await visitor.page.evaluate('host.inbox.setTenant(1)');
  await visitor.settled();
  expect(await search.inputValue()).toBe('dismissal');
  await visitor.page.evaluate(`host.inbox.setTenant(2); host.token = '${second.token}'; host.inbox.reset()`);
  await visitor.settled();
  expect(await search.inputValue()).toBe('');
  await texts(titles(visitor.panel)).toEqual(['second']);
});

test('a stored search reaches neither the screen nor the host while nobody is signed in', async () => {
  const visitor = await world.visit(await world.user(1), { panel });
  await searchFor(visitor, 'dismissal');
  await visitor.page.addInitScript(`host.token = null;
    host.heard = []; addEventListener('belfry-query', ({ detail }) => host.heard.push(detail.search))`);
  await visitor.page.reload();
  await visitor.panel.getByText('You are signed out').waitFor();
  expect([await visitor.panel.getByRole('searchbox').count(), await visitor.page.evaluate('host.heard')]).toEqual([
    0,
    [],
  ]);
});

test("the last user's search, filters and Undo are not shown while the token is on its way, nor when it is overdue", async () => {
  const second = await world.user([{ title: 'second' }]);
  const visitor = await world.visit(await world.user(warnings(1)), { panel });
  const search = visitor.panel.getByRole('searchbox');
  await visitor.choose('Severity', 'Warning');
  await visitor.readAll('Mark these read (1)');
  await searchFor(visitor, 'dismissal');
  await visitor.page.addInitScript('host.token = new Promise(() => undefined)');
  await visitor.page.reload();
  for (const standIn of ['loading', 'load-error']) {
    await visitor.panel.locator(`[part=${standIn}]`).waitFor();
    expect([await search.inputValue(), await visitor.panel.locator('[data-set], [part=undo]').count()]).toEqual([
      '',
      0,
    ]);
    await texts(visitor.panel.locator('[part=read-all]')).toEqual(['Mark all read']);
    await visitor.wait(10);
  }
  await visitor.page.evaluate(`host.token = '${second.token}'; host.inbox.reset()`);
  await texts(titles(visitor.panel)).toEqual(['second']);
});
