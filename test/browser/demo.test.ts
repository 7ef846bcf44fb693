import { once } from 'node:events';
import { get } from 'node:http';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { freePort } from '../../shared/local-servers/ports.js';
import { type Dev, paste, readBanner } from '../support/dev.js';
import { spawnCli } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { hasFocus, newPage, sharedBrowser, texts, violations } from './browser.js';

const user = { cwd: tempFolder('demo'), env: { XDG_STATE_HOME: tempFolder('state') } };
let dev: Dev;
let url: string;

async function startDev(port = 0) {
  dev = await readBanner(spawnCli(['dev', '--port', `${port}`], user));
  url = dev.printed('Demo');
}

beforeAll(() => Promise.all([sharedBrowser(), startDev()]).then(() => undefined));
afterAll(() => dev?.child.end('SIGTERM'));

function partsOf(page: Page) {
  const panel = page.locator('#page [part=panel]');
  const drawer = page.locator('dialog');
  const title = '[part=item-title] [dir]';
  return {
    page,
    panel,
    drawer,
    bell: page.locator('[part=bell]'),
    titles: panel.locator(title),
    drawerTitles: drawer.locator(title),
    bodies: panel.locator('[part~=item-body]'),
    story: page.locator('.story [role=status]'),
    recordTitle: page.locator('#record-title'),
    press: (name: string) => page.getByRole('button', { name }).first().click(),
    signIn: (name: string) => page.locator('.people').getByRole('button', { name }).click(),
  };
}

/** Opens the demo in English, on a server whose LOCALE is Chinese. */
async function visit(person = 'owner', options = {}) {
  const page = await newPage({ locale: 'en-GB', ...options });
  await page.goto(`${url}/?person=${person}`);
  const parts = partsOf(page);
  await parts.titles.first().waitFor();
  return parts;
}

const saying = (text: string) => [expect.stringContaining(text)];

const HAN = /\p{Script=Han}/u;
const NEVER = () => undefined;

// These come first, since the samples follow the language only until somebody presses a button.
describe('the samples', () => {
  test.each([
    ['en-GB', false],
    ['zh-CN', true],
    ['de-DE', false],
  ])('are in the language of the page from the start, once each, in a browser set to %s', async (locale, isChinese) => {
    const { page, bodies } = await visit('owner', { locale });
    const areChinese = async () => (await bodies.allTextContents()).map((body) => HAN.test(body));
    expect(await areChinese()).toEqual(Array(3).fill(isChinese));
    for (const person of ['finance', 'customer']) {
      await page.goto(`${url}/?person=${person}`);
      await bodies.first().waitFor();
      expect(await areChinese()).toEqual([isChinese]);
    }
  });

  test('follow the language switch, which a double click turns once', async () => {
    const { page, titles } = await visit('finance');
    await page.locator('.language').dblclick();
    await texts(titles).toEqual(['欢迎使用 Belfry']);
    await page.locator('.language').click();
    await texts(titles).toEqual(['Welcome to Belfry']);
  });
});

test('the commands of /docs read the samples of both families from this server', async () => {
  const page = await newPage();
  await page.goto(dev.printed('Reference'));
  const setups = await page.locator('pre', { hasText: 'TOKEN=' }).allTextContents();
  const counts = await page.locator('pre', { hasText: /\/unread-count[?"]/ }).allTextContents();
  expect(setups).toEqual([0, 1].map(() => expect.stringContaining(`API='${dev.printed('API')}'\n`)));
  await page.getByText('signed with CUSTOMER_JWT_SECRET').waitFor();
  const belfry = `XDG_STATE_HOME='${user.env.XDG_STATE_HOME}' '${process.execPath}' '${ROOT}/dist/services/cli/main.js'`;
  const answers = setups.map((setup, family) => paste(`${setup.replace('npx belfry', belfry)}\n${counts[family]}`));
  expect((await Promise.all(answers)).map((answer) => JSON.parse(answer).data.count)).toEqual([3, 1]);
});

test('commits, rolls back, follows a link, and loses it with the permission', async () => {
  const { page, panel, bell, titles, drawerTitles, bodies, story, press, signIn } = await visit();
  const samples = await titles.count();
  await press('Refund more than the wallet holds');
  await texts(story).toEqual(saying('nobody hears of it'));
  await press('Approve a refund');
  await texts(bodies.first()).toEqual(['Your refund request for CNY 128.00 was approved.']);
  expect(await titles.count()).toBe(samples + 1);
  expect(await violations(page)).toEqual([]);

  await bell.click();
  await drawerTitles.first().click();
  await page.getByText('CN¥128.00').waitFor();
  const link = page.url();
  await press('Revoke my permission');
  await page.getByText('You cannot see this record').waitFor();
  await page.getByRole('link', { name: 'Back to notifications' }).click();
  await titles.first().click();
  await panel.getByText('The related page is not available.').waitFor();
  await texts(story).toEqual(saying('A link never grants access.'));
  expect(page.url()).toBe(`${url}/`);
  await page.goto(link);
  await press('Restore my permission');
  await page.getByText('CN¥128.00').waitFor();

  await page.goto(url);
  for (const action of ['Revoke a paid approval', 'Find an expiring package', 'Record a failed card sync']) {
    await Promise.all([page.waitForResponse(/actions/), press(action)]);
  }
  for (const [person, newest] of Object.entries({
    Operator: 'Card sync failed',
    Finance: 'Approval revoked',
    Customer: 'Package expiring soon',
    'Shop owner': 'Package expiring soon',
  })) {
    await signIn(person);
    await texts(titles.first()).toEqual([newest]);
  }
});

test('the language switch decides the language of later notifications, for everyone', async () => {
  const { titles, press, signIn } = await visit('finance');
  await press('中文');
  await press('通过一笔退款');
  await signIn('客户');
  await texts(titles.first()).toEqual([expect.stringMatching(/^退款/)]);
  await press('English');
  await press('Approve a refund');
  await texts(titles.first()).toEqual(['Refund request approved']);
  await texts(titles.nth(1)).toEqual([expect.stringMatching(/^退款/)]);
});

test('the language switch also applies to events from outside the demo', async () => {
  const { page, press } = await visit();
  await Promise.all([page.waitForResponse(/language.*zh-CN/), press('中文')]);
  await Promise.all([page.waitForResponse(/language.*en/), press('English')]);
  await paste(dev.command('psql'));
  const newest = async () => JSON.parse(await paste(dev.command('curl'))).data.items[0].body;
  await expect.poll(newest).toBe('Your refund request for CNY 12.50 was approved.');
});

describe('starting', () => {
  test.each([
    ['/api/config', 'fails', (route) => route.fulfill({ status: 500 })],
    ['/api/config', 'hangs', NEVER],
    ['/api/language', 'hangs', NEVER],
  ])('says so while %s %s, and goes on by itself', async (path, _, answer) => {
    const page = await newPage({ locale: 'en-GB' });
    await page.clock.install();
    await page.route(`**${path}*`, answer);
    await Promise.all([page.waitForRequest(`**${path}*`), page.goto(url, { waitUntil: 'commit' })]);
    await page.clock.fastForward(10_000);
    await texts(page.getByRole('status')).toEqual(saying('did not answer'));
    await page.unrouteAll();
    await page.clock.fastForward(2000);
    await partsOf(page).titles.first().waitFor();
    expect(await page.getByText('did not answer').count()).toBe(0);
  });

  test('the page is not blank without its script', async () => {
    const page = await newPage();
    await page.route('**/main.js', (route) => route.abort());
    await page.goto(url);
    await texts(page.getByRole('status')).toEqual(saying('Loading'));
  });

  test('works in a browser that refuses storage', async () => {
    const page = await newPage({ locale: 'en-GB' });
    await page.addInitScript(`for (const name of ['localStorage', 'sessionStorage'])
      Object.defineProperty(window, name, { get() { throw new DOMException('Denied', 'SecurityError'); } })`);
    await page.goto(`${url}/?person=finance`);
    await texts(page.locator('.people [aria-pressed=true]')).toEqual(['Finance']);
    await partsOf(page).signIn('Operator');
    await texts(page.locator('.people [aria-pressed=true]')).toEqual(['Operator']);
    await partsOf(page).titles.first().waitFor();
  });
});

describe('a button', () => {
  /** Lists the changes that the page asks of the demo's service from now on. */
  function changesOf(page: Page) {
    const changes: string[] = [];
    page.on('request', (request) => /actions|permission/.test(request.url()) && changes.push(request.url()));
    return changes;
  }

  test.each([
    ['Approve a refund', '/'],
    ['Revoke my permission', '/records/refund_detail/1001'],
  ])('"%s" shows that it waits, takes no second press, and gives up', async (name, path) => {
    const page = await newPage({ locale: 'en-GB' });
    await page.clock.install();
    await page.goto(url + path);
    const { story, press } = partsOf(page);
    const changes = changesOf(page);
    await page.route(/actions|permission/, NEVER, { times: 1 });
    await press(name);
    await texts(story).toEqual(saying('Waiting for'));
    await page.getByRole('button', { name, disabled: true }).press('Enter');
    await page.clock.fastForward(10_000);
    await texts(story).toEqual(saying('may have been made'));
    await page.getByRole('button', { name, disabled: false }).waitFor();
    expect(changes).toHaveLength(1);
  });

  test.each(['a double click', 'a held Enter'])('approves one refund at %s, however soon it is done', async (way) => {
    const { page, story, press } = await visit();
    const changes = changesOf(page);
    const button = page.getByRole('button', { name: 'Approve a refund' });
    await (way === 'a double click' ? button.hover() : button.focus());
    for (const clickCount of [1, 2]) {
      if (way === 'a double click') await page.mouse.down({ clickCount }).then(() => page.mouse.up({ clickCount }));
      else await page.keyboard.down('Enter');
      await texts(story).toEqual(saying('committed together'));
    }
    await press('Refund more than the wallet holds');
    await texts(story).toEqual(saying('nobody hears of it'));
    expect(changes).toEqual([expect.stringContaining('refund'), expect.stringContaining('overdraw')]);
  });
});

test('Back and Forward close the drawer', async () => {
  const { page, bell, drawer } = await visit();
  await page.getByRole('link', { name: 'Choose what to mute' }).click();
  for (const go of ['goBack', 'goForward'] as const) {
    await bell.click();
    await drawer.waitFor();
    await page[go]();
    await expect.poll(() => drawer.isVisible()).toBe(false);
    await expect.poll(() => hasFocus(bell)).toBe(true);
  }
});

describe('a flood', () => {
  test('a sync outage takes one line, and leaves its alert on the first screen of the drawer', async () => {
    const { drawer, bell, titles, drawerTitles, press } = await visit('operator');
    await press('Have a sync outage');
    await texts(titles.nth(1)).toEqual(['The carrier is unreachable']);
    await bell.click();
    await texts(drawerTitles.first()).toEqual(['Card sync failed']);
    await texts(drawerTitles.nth(1)).toEqual(['The carrier is unreachable']);
    await texts(drawer.locator('[part~=thread-toggle]')).toEqual([expect.stringMatching(/\b6\d\b/)]);
  });

  test('topping up the wallet withdraws its warnings, and a later one shows', async () => {
    const { titles, bodies, press } = await visit();
    const warnings = titles.filter({ hasText: 'Low wallet balance' });
    await press('Pay from a low wallet');
    await texts(bodies.first()).toEqual(saying('11.25'));
    await texts(warnings).toEqual(['Low wallet balance']);
    await press('Top up the wallet');
    await texts(warnings).toEqual([]);
    await press('Pay from a low wallet');
    await texts(warnings).toEqual(['Low wallet balance']);
  });

  test('an announcement reaches every account, and is withdrawn from each', async () => {
    const { titles, story, press, signIn } = await visit();
    const announcement = titles.filter({ hasText: 'Maintenance tonight' });
    await press('Withdraw the announcement');
    await texts(story).toEqual(saying('no announcement to withdraw'));
    await press('Send an announcement');
    await announcement.waitFor();
    await press('View as finance');
    await announcement.waitFor();
    await press('Withdraw the announcement');
    await texts(announcement).toEqual([]);
    await signIn('Operator');
    await titles.getByText('Welcome to Belfry').waitFor();
    expect(await announcement.count()).toBe(0);
  });

  test('a type that is muted in the preferences arrives as read', async () => {
    const { page, panel, titles, press } = await visit('customer');
    const expiring = titles.filter({ hasText: 'Package expiring soon' });
    const [before, unread] = [await expiring.count(), await panel.locator('li[part~=unread]').count()];
    await page.getByRole('link', { name: 'Choose what to mute' }).click();
    const saved = page.waitForResponse(
      (response) => response.request().method() === 'PUT' && /preferences/.test(response.url()),
    );
    await page
      .locator('belfry-preferences')
      .getByRole('switch', { name: /package/i })
      .last()
      .click();
    await saved;
    expect(await violations(page)).toEqual([]);
    await page.getByRole('link', { name: 'Back to notifications' }).click();
    await press('Find an expiring package');
    await texts(expiring).toHaveLength(before + 1);
    expect(await panel.locator('li[part~=unread]').count()).toBe(unread);
  });
});

describe('opening a record', () => {
  const refundTitle = 'Refund request approved';

  test('"What just happened" drops an old outcome after a failure or a change of user', async () => {
    const { page, titles, story, press, signIn } = await visit();
    await press('Refund more than the wallet holds');
    await texts(story).toEqual(saying('nobody hears of it'));
    await page.route(/\/target$/, (route) => route.abort());
    await titles.getByText(refundTitle).first().click();
    await texts(story).toEqual(saying('could not be opened'));
    await signIn('Finance');
    await texts(story).toEqual(saying('signed in as someone else'));
    await page.route(/\/actions\//, (route) => route.abort());
    await press('Approve a refund');
    await texts(story).toEqual(saying('did not answer'));
  });

  test.each([
    ['fails', (route) => route.abort()],
    ['hangs', NEVER],
  ])('its page recovers from a load that %s', async (_, answer) => {
    const { page, titles, story, recordTitle, press } = await visit();
    await page.clock.install();
    await page.route(/\/api\/people\/.*\/records\//, answer, { times: 1 });
    await Promise.all([page.waitForRequest(/records/), titles.getByText(refundTitle).first().click()]);
    await page.clock.fastForward(10_000);
    await texts(recordTitle).toEqual(['This record could not be loaded']);
    await texts(story).toEqual(saying('did not answer'));
    await press('Try again');
    await texts(recordTitle).toEqual([expect.stringMatching(/^Refund \d+$/)]);
    await texts(story).toEqual(saying('answers again'));
  });

  test.each(['centre', 'drawer'])('focus moves to it from the %s', async (from) => {
    const { bell, titles, drawerTitles, recordTitle } = await visit();
    if (from === 'drawer') await bell.click();
    await (from === 'drawer' ? drawerTitles : titles).getByText(refundTitle).first().click();
    await texts(recordTitle).toEqual([expect.stringMatching(/^Refund \d+$/)]);
    await expect.poll(() => hasFocus(recordTitle)).toBe(true);
  });

  test('Ctrl-click opens it in a new tab, as the same person', async () => {
    const { page, titles, story, press } = await visit('finance');
    await press('Revoke a paid approval');
    const opened = page.context().waitForEvent('page');
    await titles
      .getByText('Approval revoked')
      .first()
      .click({ modifiers: ['ControlOrMeta'] });
    const tab = await opened;
    await texts(partsOf(tab).recordTitle).toEqual([expect.stringMatching(/^Approval \d+$/)]);
    await texts(tab.locator('.people [aria-pressed=true]')).toEqual(['Finance']);
    await texts(story).toEqual(saying('it said yes'));
    expect(page.url()).toBe(`${url}/`);
  });

  test.each(['Back', 'its link'])('%s returns to the filters, page and scroll position', async (way) => {
    for (let count = 0; count < 35; count++) await fetch(`${url}/api/actions/refund?locale=en`, { method: 'POST' });
    const total = async () => JSON.parse(await paste(dev.command('curl'))).data.total;
    await expect.poll(total).toBeGreaterThan(40);
    const { page, panel, titles, recordTitle } = await visit('owner', { viewport: { width: 1280, height: 600 } });
    const category = panel.getByRole('combobox', { name: 'Category' });
    const pageNumber = panel.locator('[part~=page-input]');
    await category.selectOption('approval');
    await Promise.all([page.waitForResponse(/page=2/), panel.getByRole('button', { name: 'Next' }).click()]);
    await expect.poll(() => pageNumber.inputValue()).toBe('2');
    await titles.nth(12).scrollIntoViewIfNeeded();
    expect(await page.evaluate(() => scrollY)).toBeGreaterThan(300);
    // What the demo says above the list changes its height, so it is the row's place in the window that returns.
    const topOfRow = async () => (await titles.nth(12).boundingBox())?.y ?? Number.NaN;
    const top = await topOfRow();
    await titles.nth(12).click();
    await texts(recordTitle).toEqual([expect.stringMatching(/^Refund \d+$/)]);

    await (way === 'Back' ? page.goBack() : page.getByRole('link', { name: 'Back to notifications' }).click());
    await expect.poll(topOfRow).toBeCloseTo(top, -1);
    expect([await category.inputValue(), await pageNumber.inputValue()]).toEqual(['approval', '2']);
  });
});

test.each([
  ['--port 0', async () => 0],
  ['another port', () => freePort()],
])('an open page works after a restart with %s', async (_, port) => {
  const { titles, press } = await visit('finance');
  const before = await titles.count();
  await dev.child.end('SIGINT');
  await startDev(await port());
  await press('Revoke a paid approval');
  await expect.poll(() => titles.count().catch(() => 0)).toBe(before + 1);
});

test('gives a token to its own page only', async () => {
  const ask = async (headers: Record<string, string>, person = 'owner') => {
    const [response] = await once(get(`${url}/api/people/${person}/token`, { method: 'POST', headers }), 'response');
    return response.resume().statusCode;
  };
  expect(await ask({ origin: url, 'sec-fetch-site': 'same-origin' })).toBe(200);
  expect(await ask({}, 'constructor')).toBe(404);
  for (const headers of [
    { host: 'other.example' },
    { host: 'localhost.other.example', origin: 'http://localhost.other.example' },
    { origin: 'http://other.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
    { 'sec-fetch-site': 'cross-site' },
    { 'sec-fetch-site': 'same-site' },
  ]) {
    expect(await ask(headers), JSON.stringify(headers)).toBe(403);
  }
  const policy = (await fetch(url)).headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toContain('unsafe');
});
