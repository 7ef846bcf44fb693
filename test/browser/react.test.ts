import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { ROOT } from '../support/run.js';
import { hasFocus, texts } from './browser.js';
import { bundle, runOnServer, visitApp } from './bundled-app.js';
import { refundRef, row, titles } from './visitor.js';
import { World } from './world.js';

const world = new World();
const APP = `import app from './hosts/react-components.js';`;
const setView = ({ page }, change) => page.evaluate(`host.setView(${JSON.stringify(change)})`);

/** The app as a server renders it, and a script that hydrates that, or else renders into an empty page. */
async function prepare(source, alias) {
  const server = `import { renderToString } from 'react-dom/server'; console.log(renderToString(app));`;
  const browser = `import { version } from 'react-dom'; import { createRoot, hydrateRoot } from 'react-dom/client';
    const main = document.querySelector('main');
    host.version = version;
    if (main.hasChildNodes()) hydrateRoot(main, app); else createRoot(main).render(app);`;
  return { html: await runOnServer(source + server, { alias }), script: await bundle(source + browser, { alias }) };
}

describe.each([
  ['18', { react: 'react-18', 'react-dom': 'react-dom-18' }],
  ['19', {}],
])('in React %s and StrictMode', (version, alias) => {
  let app: { html: string; script: string };
  beforeAll(async () => {
    app = await prepare(APP, alias);
  });

  test.each(['hydration', 'createRoot'])('the components take their props, events and refs after %s', async (how) => {
    const user = await world.user([{}, { severity: 'error' }]);
    const visitor = await visitApp(world, user, how === 'hydration' ? app : { ...app, html: '' });
    const { page, panel, drawer } = visitor;
    expect(app.html).toContain('<belfry-center class="wide"></belfry-center>');
    expect(await page.evaluate('host.version')).toMatch(new RegExp(`^${version}\\.`));
    await texts(visitor.badge).toEqual(['2']);
    await titles(panel).first().click();
    await texts(page.locator('output')).toEqual(['N2 read']);

    await page.getByRole('button', { name: 'Show', exact: true }).click();
    await texts(drawer.locator('[part=item-title] [dir]')).toEqual(['N2', 'N1']);
    await page.locator('belfry-bell[theme=dark]').getByRole('button', { name: 'Approve 0' }).first().click();
    await page.getByRole('button', { name: 'Approve 1' }).waitFor();
    expect(await drawer.locator('[part=view-all]').getAttribute('href')).toBe('/inbox');

    await setView(visitor, { shows: 'list' });
    await texts(panel.locator('[part=heading]')).toEqual(['Post']);
    await texts(titles(panel)).toEqual(['N2', 'N1']);
    await setView(visitor, { shows: 'preferences' });
    await texts(panel.locator('[part=heading]')).toEqual(['通知设置']);
    await panel.locator('[part=preference]').first().waitFor();
  });

  test("the manual's example works after hydration", async () => {
    const example = /```tsx\n(.*?)```/s.exec(readFileSync(`${ROOT}/docs/inbox.md`, 'utf8'))?.[1] ?? '';
    const source = `${example.replace('http://127.0.0.1:3000', world.stack.apiUrl)}
      const currentToken = () => host.token, router = { navigate: (route) => host.visited.push(route) }, app = <Bell />;`;
    const visitor = await visitApp(world, await world.user([refundRef(7)]), await prepare(source, alias));
    await texts(visitor.badge).toEqual(['1']);
    await visitor.bell.click();
    await visitor.page.locator('belfry-bell b').click();
    await expect.poll(() => visitor.visited()).toEqual(['/refunds/7']);
  });

  test("renderItem's nodes have context, keep their state and focus, and are unmounted with their row", async () => {
    const user = await world.user([{ severity: 'warning', ...refundRef(7) }, {}]);
    const visitor = await visitApp(world, user, app);
    const { page, panel } = visitor;
    const buttons = page.locator('belfry-center > [slot] button');
    await texts(buttons).toEqual(['Approve 0', 'Approve 0']);
    await texts(page.locator('belfry-center b')).toEqual(['N1 new']);
    expect(await row(panel, 'N2').locator('[part=item-icon]').count()).toBe(1);
    await buttons.last().click();
    expect(await user.unread()).toEqual(['N1', 'N2']);

    await setView(visitor, { verb: 'Accept' });
    await page.evaluate(`document.querySelector('belfry-center').inbox.markTargetRead('refund_detail', 7)`);
    await texts(page.locator('belfry-center b')).toEqual(['N1 seen']);
    await texts(buttons).toEqual(['Accept 0', 'Accept 1']);
    expect(await hasFocus(buttons.last())).toBe(true);

    await visitor.choose('Severity', 'Warning');
    await texts(buttons).toEqual(['Accept 1']);
    expect(await page.evaluate('host.mounted')).toBe(1);
    await setView(visitor, { isPlain: true });
    await row(panel, 'N1').locator('[part=item-icon]').waitFor();
    expect(await page.evaluate('host.mounted')).toBe(0);
  });

  test("a query applies when it changes, and another render leaves the user's filters alone", async () => {
    const user = await world.user([{ severity: 'warning' }, { severity: 'error' }, {}]);
    const visitor = await visitApp(world, user, app, { host: { view: { query: { severity: 'error' } } } });
    await texts(titles(visitor.panel)).toEqual(['N2']);
    await visitor.choose('Severity', 'Info');
    await texts(visitor.page.locator('output')).toEqual(['severity=info']);
    await setView(visitor, { verb: 'Accept' });
    await visitor.page.getByRole('button', { name: 'Accept' }).waitFor();
    await visitor.settled();
    await texts(titles(visitor.panel)).toEqual(['N3']);
    await setView(visitor, { query: { severity: 'warning' } });
    await texts(titles(visitor.panel)).toEqual(['N1']);
  });

  test('a reload returns to the same place in rows that renderItem has made taller', async () => {
    const visitor = await visitApp(world, await world.user(20), app);
    const { page } = visitor;
    const last = row(visitor.panel, 'N1');
    await last.scrollIntoViewIfNeeded();
    await titles(last).click();
    await visitor.settled();
    const before = await last.boundingBox();
    await page.reload();
    await page.addScriptTag({ content: app.script });
    await expect.poll(async () => (await last.boundingBox())?.y).toBeCloseTo(before.y, -1);
  });
});

test('the entry is marked for Next.js as client code', () => {
  expect(readFileSync(`${ROOT}/dist/shared/inbox/react.js`, 'utf8')).toMatch(/^['"]use client['"];/);
});
