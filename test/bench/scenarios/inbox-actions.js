import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { createInbox } from '../../../dist/shared/inbox/core.js';
import { findChromium } from '../../../dist/shared/local-servers/chromium.js';
import { freePort, LOOPBACK } from '../../../dist/shared/local-servers/ports.js';
import { THIS_CHECKOUT, until } from '../lab/processes.js';
import { figure } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { SECRET, startApi, tokenOf } from '../read/api.js';
import { HEAVY, seeded } from '../read/seed.js';
import { COUNT, countsBy } from '../read/truth.js';

const SEARCH = '8986.50';
const ARRIVE = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body)
  VALUES (gen_random_uuid(), 'account', $1, 'approval', 'refund.approved', 'info', 'Title', '${SEARCH}')`;

/** Measures an ordinary inbox and the very large one, each run on a copy of the seeded database. */
async function onBothInboxes(lab, table, measure, settings) {
  const template = await seeded(lab);
  const runs = await lab.repeat(async () => {
    const api = await startApi(lab, await lab.database(template), { ...SECRET, ...settings });
    // The first account only warms the server up.
    await measure(api, '2');
    return { ordinary: await measure(api, '1'), large: await measure(api, HEAVY) };
  });
  for (const size of ['ordinary', 'large']) {
    const ofSize = runs.map((run) => run[size]);
    table.rows(ofSize, 'ms', `${size}: `);
  }
  table.note(`The ordinary inbox has about 200 rows, and the large one ${figure(lab.size.heavy)}, all unread.`);
}

async function timeRoutes(api, account) {
  const times = {};
  async function time(name, request) {
    const startedAt = performance.now();
    const data = await api.call({ account, ...request });
    times[name] = performance.now() - startedAt;
    return data;
  }
  const byType = countsBy('type');
  await byType.check(api.database, account, await time('unread-counts by type', byType));
  const { items, total } = await api.call({ account, path: '' });
  await time('archive', { method: 'PUT', path: `/${items[0].id}/archive` });
  assert.equal((await time('the archive, with one row', { path: '?archived=true' })).total, 1);
  await time('unarchive', { method: 'PUT', path: `/${items[0].id}/unarchive` });
  const { undo } = await time('archive-all', { method: 'PUT', path: '/archive-all' });
  assert.equal((await time('the archive, with every row', { path: '?archived=true' })).total, total);
  assert.equal((await time('the empty inbox', { path: '' })).total, 0);
  const undone = await time('undo-archive-all', { method: 'PUT', path: '/undo-archive-all', body: { undo } });
  assert.equal(undone.updated_count, total);
  return times;
}

async function timeStore(api, account) {
  const token = await tokenOf(account);
  const inbox = createInbox({ baseUrl: api.url, family: 'admin', getToken: () => token, routes: {}, navigate() {} });
  const times = {};
  const stops = [];
  async function time(name, begin, isDone) {
    times[name] = await timed(async () => {
      await begin();
      await until(name, isDone, { everyMs: 1 });
    });
  }
  const feed = inbox.feed({ page_size: 50 });
  const arrived = [];
  const watch = (store) => stops.push(store.subscribe(() => undefined));
  const isReady = () => feed.getState().status === 'ready';
  await time('the store: a first page', () => watch(feed), isReady);
  const unread = feed.getState().items.find((item) => !item.is_read);
  const dots = inbox.watchTargets(
    'refund_detail',
    feed.getState().items.map((item) => item.ref_id),
  );
  const dot = () => dots.getState()[unread.ref_id];
  await time('the store: watchTargets', () => watch(dots), dot);
  await time(
    'the store: markTargetRead',
    () => inbox.markTargetRead('refund_detail', unread.ref_id),
    () => dot() === 0,
  );
  stops.push(inbox.onArrive((items) => arrived.push(...items)));
  await inbox.refresh();
  await api.database.query(ARRIVE, [account]);
  await time(
    'the store: a poll that calls onArrive',
    () => inbox.refresh(),
    () => arrived.length === 1,
  );
  const hasFound = () => isReady() && feed.getState().items.every((item) => item.body.includes(SEARCH));
  await time('the store: a search', () => feed.setQuery({ q: SEARCH }), hasFound);
  for (const stop of stops) stop();
  return times;
}

export function inboxActions(lab, table) {
  return onBothInboxes(lab, table, async (api, account) => ({
    ...(await timeStore(api, account)),
    ...(await timeRoutes(api, account)),
  }));
}

const CREATE_INBOX = `
  import { createInbox } from 'belfry/inbox';
  const given = new URLSearchParams(location.search);
  const inbox = createInbox({ baseUrl: given.get('api'), family: 'admin', getToken: () => given.get('token'), routes: {} });
  globalThis.inbox = inbox;`;
const HOSTS = {
  elements: `${CREATE_INBOX}
    document.body.innerHTML = '<belfry-bell></belfry-bell><belfry-center></belfry-center>';
    for (const element of document.body.children) element.inbox = inbox;`,
  React: `${CREATE_INBOX}
    import { BelfryBell, BelfryCenter } from 'belfry/inbox/react';
    import { createRoot } from 'react-dom/client';
    const renderItem = (item) => ({ leading: <b>{item.title[0]}</b> });
    createRoot(document.querySelector('main')).render(
      <><BelfryBell inbox={inbox} /><BelfryCenter inbox={inbox} renderItem={renderItem} /></>);`,
};

/** Serves a page for each host, and gives the origin. */
async function serveHosts(lab) {
  const files = {};
  for (const [name, contents] of Object.entries(HOSTS)) {
    const stdin = { contents, resolveDir: THIS_CHECKOUT, loader: 'jsx' };
    const { outputFiles } = await build({ stdin, bundle: true, minify: true, write: false, jsx: 'automatic' });
    files[`/${name}.js`] = outputFiles[0].text;
    files[`/${name}`] =
      `<!doctype html><html lang="en"><meta charset="utf-8"><main></main><script src="/${name}.js"></script>`;
  }
  const port = await freePort();
  const server = createServer((request, response) => response.end(files[request.url.split('?')[0]]));
  await once(server.listen(port, LOOPBACK), 'listening');
  lab.defer(() => server.close());
  return `http://${LOOPBACK}:${port}`;
}

/** Runs in the page, by its own clock. Each step ends with the first frame that shows its result. */
async function usePage(search) {
  const inside = (tag, selector) => [...(document.querySelector(tag)?.shadowRoot?.querySelectorAll(selector) ?? [])];
  const rows = (tag) => inside(tag, '[part=item-body]');
  const times = {};
  async function time(name, startedAt, isShown) {
    while (!isShown()) await new Promise(requestAnimationFrame);
    times[name] = performance.now() - startedAt;
  }
  await time('the badge and the first page, from navigation', 0, () => {
    return inside('belfry-bell', '[part=badge]').length > 0 && rows('belfry-center').length > 0;
  });
  const bell = document.querySelector('belfry-bell');
  const openedAt = performance.now();
  bell.show();
  await time('the drawer', openedAt, () => rows('belfry-bell').length > 0);
  bell.close();

  const [input] = inside('belfry-center', 'input[type=search]');
  input.value = search;
  input.dispatchEvent(new InputEvent('input', { bubbles: true }));
  await time('a search, from the last key', performance.now(), () => {
    return rows('belfry-center').length > 0 && rows('belfry-center').every((row) => row.textContent.includes(search));
  });
  return times;
}

/** Marks a notification as read in one tab, and times how long another tab takes to show the new count. */
async function timeOtherTab(browser, url, id) {
  const context = await browser.newContext();
  const [one, other] = [await context.newPage(), await context.newPage()];
  for (const page of [one, other]) {
    await page.goto(url);
    await page.waitForFunction(() => globalThis.inbox.getState().count !== null);
  }
  await other.evaluate(() => {
    const { inbox } = globalThis;
    const { count } = inbox.getState();
    globalThis.changedAt = new Promise((resolve) => {
      inbox.subscribe(() => inbox.getState().count === count - 1 && resolve(Date.now()));
    });
  });
  const markedAt = Date.now();
  assert.ok(await one.evaluate((id) => globalThis.inbox.markRead(id), id));
  const changedAt = await other.evaluate(() => globalThis.changedAt);
  await context.close();
  return changedAt - markedAt;
}

export async function inPage(lab, table) {
  const origin = await serveHosts(lab);
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-gpu'];
  const browser = await chromium.launch({ ...(await findChromium()), args });
  lab.defer(() => browser.close());
  async function measure(api, account) {
    const id = await api.database.value(`${ARRIVE} RETURNING id`, [account]);
    await COUNT.check(api.database, account, await api.call({ account, path: COUNT.path }));
    const query = new URLSearchParams({ api: api.url, token: await tokenOf(account) });
    const times = {};
    for (const host of Object.keys(HOSTS)) {
      const page = await browser.newPage();
      await page.goto(`${origin}/${host}?${query}`);
      for (const [step, ms] of Object.entries(await page.evaluate(usePage, SEARCH))) times[`${host}, ${step}`] = ms;
      await page.close();
    }
    times['a mark, until another tab shows it'] = await timeOtherTab(browser, `${origin}/elements?${query}`, id);
    return times;
  }
  await onBothInboxes(lab, table, measure, { CORS_ORIGINS: origin });
}
