import { once } from 'node:events';
import { get } from 'node:http';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { type Demo, startDemo } from '../../dist/services/demo/server.js';
import { freePort } from '../../shared/local-servers/ports.js';
import { type Stack, startStack } from '../support/stack.js';
import { launchBrowser, newPage, texts, violations } from './browser.js';
import { titles, Visitor } from './visitor.js';

let stack: Stack;
let browser: Browser;
let demo: Demo;

beforeAll(async () => {
  const port = await freePort();
  const env = { CORS_ORIGINS: `http://127.0.0.1:${port}`, LOCALE: 'en' };
  [stack, browser] = await Promise.all([startStack({ env }), launchBrowser()]);
  const { apiUrl, database, nats, token } = stack;
  const options = { port, apiUrl, databaseUrl: database.url, natsUrl: nats.url, signToken: token };
  // The second start finds the first one's tables.
  await (await startDemo(options)).stop();
  demo = await startDemo(options);
});
afterAll(async () => {
  await Promise.all([browser?.close(), demo?.stop()]);
  await stack?.stop();
});

test('commits, rolls back, follows a link, and loses it with the permission', async () => {
  const { page, bell, badge, drawer, panel } = new Visitor(await newPage(browser, { locale: 'en-GB' }));
  const press = (name: string, exact = false) => page.getByRole('button', { name, exact }).first().click();
  await page.goto(demo.url);
  await press('Refund more than the wallet holds');
  await page.getByText('nobody hears of it').waitFor();
  await press('Approve a refund');
  await texts(badge).toEqual(['1']);
  await texts(panel.locator('[part=item-body]')).toEqual(['Your refund request for CNY 128.00 was approved.']);
  expect(await violations(page)).toEqual([]);

  await bell.click();
  await titles(drawer).click();
  await page.getByText('CN¥128.00').waitFor();
  const link = page.url();
  await press('Revoke my permission');
  await page.getByText('You cannot see this record').waitFor();
  await page.getByRole('link', { name: 'Back to notifications' }).click();
  await titles(panel).click();
  await panel.getByText('The related page is not available.').waitFor();
  await page.getByText('A link never grants access.').waitFor();
  expect(page.url()).toBe(`${demo.url}/notifications`);
  await page.goto(link);
  await press('Restore my permission');
  await page.getByText('CN¥128.00').waitFor();

  for (const action of ['revoke', 'expire', 'spend', 'sync'])
    await fetch(`${demo.url}/api/actions/${action}`, { method: 'POST' });
  await stack.drained();
  for (const [person, shown] of Object.entries({
    Finance: ['Approval revoked'],
    Operator: ['Card sync failed'],
    Customer: ['Package expiring soon', 'Refund request approved'],
    'Shop owner': ['Low wallet balance', 'Package expiring soon', 'Approval revoked', 'Refund request approved'],
  })) {
    await press(person, true);
    await texts(titles(panel)).toEqual(shown);
  }
  await press('Operator', true);
  await titles(panel).getByText('Card sync failed').click();
  await page.getByRole('heading', { name: 'Integration log' }).waitFor();
  await press('Customer', true);
  await press('中文');
  await panel.getByRole('button', { name: '全部已读' }).waitFor();
});

test('gives a token to its own page only', async () => {
  const ask = async (headers: Record<string, string>, person = 'owner') => {
    const [response] = await once(
      get(`${demo.url}/api/people/${person}/token`, { method: 'POST', headers }),
      'response',
    );
    return response.resume().statusCode;
  };
  expect(await ask({ origin: demo.url, 'sec-fetch-site': 'same-origin' })).toBe(200);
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
  const policy = (await fetch(demo.url)).headers.get('content-security-policy');
  expect(policy).toContain("default-src 'none'");
  expect(policy).not.toContain('unsafe');
});
