// The page and the service of examples/tasks, started with the one command that its README gives.
import { readFileSync } from 'node:fs';
import { get } from 'node:http';
import pg from 'pg';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Child } from '../../shared/local-servers/child.js';
import { initialisedDataFolder } from '../support/dev.js';
import { ROOT, tempFolder } from '../support/run.js';
import { newPage, texts, violations } from './browser.js';
import { titles } from './visitor.js';

const MARKUP = '<img src=x onerror=alert(1)>';
let child: Child;
let url: string;
const addressOf = (name) => new RegExp(`The ${name} is at (\\S+)`).exec(child.output())?.[1] ?? '';

beforeAll(async () => {
  const command = /```sh\n(.*)\n/.exec(readFileSync(`${ROOT}/examples/tasks/README.md`, 'utf8'))?.[1] ?? '';
  const [program, ...args] = [...command.split(' '), '--', '--port', '0', '--data-dir', await initialisedDataFolder()];
  child = new Child(program, args, { cwd: ROOT, env: { ...process.env, XDG_STATE_HOME: tempFolder('state') } });
  await child.waitFor(/The example is at \S+\n/);
  url = addressOf('example');
  await vi.waitUntil(async () => (await query('SELECT FROM tb_outbox_event')).length === 0, 45_000);
});
afterAll(() => child?.end('SIGTERM'));

async function signIn(person, route = '') {
  const page = await newPage();
  // A toast stays for only a few seconds, so each is noted.
  await page.addInitScript(`window.toasted = [];
    new MutationObserver((changes) => {
      for (const { target, addedNodes } of changes)
        if (target.id === 'toasts') for (const { textContent } of addedNodes) if (textContent.trim()) toasted.push(textContent);
    }).observe(document, { childList: true, subtree: true })`);
  await page.goto(`${url}/?person=${person}${route}`);
  return {
    page,
    orgs: () =>
      expect.poll(async () => (await page.locator('#orgs a').allInnerTexts()).map((text) => text.replace(/\s+/g, ' '))),
    dotted: page.locator('#tasks a:has(.dot:visible)'),
    toasts: () => expect.poll(() => page.evaluate('toasted')),
    /** From then on, what comes is an arrival. */
    firstLoad: () =>
      expect
        .poll(() => page.evaluate(`document.querySelector('belfry-bell')?.inbox?.getState().count`))
        .toBeTypeOf('number'),
    bell: page.locator('[part=bell]'),
    rows: titles(page.locator('dialog')),
    press: (name) => page.getByRole('button', { name, exact: true }).click(),
    follow: (name) => page.getByRole('link', { name }).click(),
  };
}

const post = (person, path, body) =>
  fetch(`${url}/app/orgs/${path}`, { method: 'POST', headers: { 'x-person': person }, body: JSON.stringify(body) });

async function query(text) {
  const client = new pg.Client(addressOf('database'));
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

// The tests share one run, and each leaves its changes to the next.
test('each organisation has its count and its dots, and opening a task clears only its own', async () => {
  const { page, orgs, dotted, toasts, bell, follow } = await signIn(1);
  await orgs().toEqual(['Studio 2', 'Workshop 1']);
  await texts(dotted).toEqual(['Test the sign-in page', 'Release 2.0']);
  expect(await violations(page)).toEqual([]);

  // Both organisations have a task T-1.
  await follow('Workshop');
  await texts(dotted).toEqual(['Office move']);
  await texts(bell).toEqual(['1']);
  await follow('Office move');
  await texts(dotted).toEqual([]);
  await orgs().toEqual(['Studio 2', 'Workshop']);
  await page.goBack();
  await page.goBack();
  await texts(dotted).toEqual(['Test the sign-in page', 'Release 2.0']);
  await toasts().toEqual([]);
});

test('a row has initials and an action, and leads to its task', async () => {
  const { page, bell, rows, press, follow } = await signIn(1);
  await bell.click();
  await texts(rows).toEqual([
    'Test Engineer commented on “Test the sign-in page”',
    'Product Owner assigned you a task',
  ]);
  await texts(page.locator('belfry-bell .avatar')).toEqual(['TE', 'PO']);
  await press('Complete');
  await texts(page.locator('#tasks s')).toEqual(['Release 2.0']);
  await texts(page.locator('belfry-bell > [slot] button')).toEqual([]);
  await texts(bell).toEqual(['1']);

  await follow('View all notifications');
  await titles(page.locator('belfry-center')).first().click();
  await texts(page.locator('h1')).toEqual(['Test the sign-in page']);
  expect(page.url()).toBe(`${url}/?person=1#/org-1/T-2`);
});

test("a new task and a comment reach a colleague as toasts, in that person's language and as text", async () => {
  const [developer, owner] = [await signIn(1), await signIn(2)];
  await texts(owner.dotted).toEqual(['Write the release notes', 'Release 2.0']);
  await Promise.all([developer.firstLoad(), owner.firstLoad()]);
  await developer.page.getByLabel('New task').fill(MARKUP);
  await developer.page.getByLabel('Assignee').selectOption('Product Owner');
  await developer.press('Add');
  await owner.toasts().toContain('Web Developer hat Ihnen eine Aufgabe zugewiesen');
  await texts(owner.dotted).toContain(MARKUP);

  await owner.follow(MARKUP);
  await owner.page.getByLabel('Kommentar').fill(MARKUP);
  await owner.press('Senden');
  await developer.toasts().toEqual([`Product Owner commented on “${MARKUP}”`]);
  await texts(owner.page.locator('h1, #comments li')).toEqual([MARKUP, `PO${MARKUP}`]);
  expect(await owner.page.locator('img').count()).toBe(0);
});

test('a reminder comes when it is due, unless its task has been completed', async () => {
  const { page, toasts, bell, rows, press, follow } = await signIn(1, '#/org-1/T-3');
  await page.getByLabel('Reminder in seconds').fill('600');
  await press('Remind me');
  await toasts().toContain('The reminder is set.');
  await press('Complete');
  await texts(page.locator('#tasks s')).toContain('Write the release notes');
  await expect.poll(() => query('SELECT FROM tb_outbox_event')).toEqual([]);
  // Stands for the time that passes until it is due.
  await query("UPDATE tb_event_outcome SET due_at = now() WHERE outcome = 'waiting'");
  await expect.poll(() => query("SELECT FROM tb_event_outcome WHERE outcome = 'cancelled'")).toHaveLength(1);
  await follow('Test the sign-in page');
  await texts(page.locator('h1')).toEqual(['Test the sign-in page']);
  await page.getByLabel('Reminder in seconds').fill('1');
  await press('Remind me');
  await toasts().toContain('Reminder: “Test the sign-in page”');
  await bell.click();
  await texts(rows).toContain('Reminder: “Test the sign-in page”');
  expect(await rows.allTextContents()).not.toContain('Reminder: “Write the release notes”');
});

test('the page, the inbox and later notifications follow the language', async () => {
  const { page, bell, toasts, orgs, firstLoad } = await signIn(3);
  await orgs().toEqual(['Studio 1']);
  await bell.click();
  await texts(page.locator('h1, [part=heading], [part=item-title] [dir]')).toEqual([
    '通知',
    'Web Developer 给您指派了任务',
    '请选择任务',
  ]);
  await page.keyboard.press('Escape');
  await page.getByLabel('语言').selectOption('Deutsch');
  await texts(page.locator('h1')).toEqual(['Wählen Sie eine Aufgabe']);
  await firstLoad();
  await bell.click();
  // These words come from belfry/inbox/messages/de.
  await texts(page.locator('[part=heading], [part=read-all]')).toEqual(['Mitteilungen', 'Alle gelesen (1)']);
  await page.locator('[part=item-title]').waitFor();
  await post('1', 'org-1/tasks/T-2/comment', { text: 'Fixed.' });
  await toasts().toEqual(['Web Developer hat „Test the sign-in page“ kommentiert']);
});

test('somebody who has left an organisation can no longer open its tasks from a notification', async () => {
  const { page, bell, rows } = await signIn(3);
  await bell.click();
  await query(`DELETE FROM tasks.member WHERE person_id = '3'`);
  await rows.last().click();
  await texts(page.locator('[part=notice]')).toEqual(['Die zugehörige Seite ist nicht verfügbar.']);
});

test("the service refuses bad input, another organisation's tasks, and any name but loopback's", async () => {
  const refusals = [
    [post('1', 'org-1/tasks', { title: ' ', assignee_id: '1' }), 400, 'title'],
    [post('1', 'org-1/tasks', { title: 'a\0', assignee_id: '1' }), 400, 'title'],
    [post('1', 'org-2/tasks', { title: 'T', assignee_id: '3' }), 400, 'assignee'],
    [post('1', 'org-1/tasks/T-9/complete', {}), 404, 'no such task'],
    [post('3', 'org-2/tasks/T-1/complete', {}), 404, 'Not Found'],
    [fetch(`${url}/app/token`, { method: 'POST' }), 401, 'no such person'],
  ];
  for (const [request, status, cause] of refusals) {
    const response = await request;
    expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(cause)]);
  }
  expect(new URL(url).hostname).toBe('127.0.0.1');
  const renamed = await new Promise((resolve) => get(url, { headers: { host: 'site.example' } }, resolve));
  expect(renamed.resume().statusCode).toBe(403);
});

test("stopping the command ends the service and Belfry's database", async () => {
  expect(await child.end('SIGTERM')).toMatchObject({ code: 0 });
  await expect(fetch(url)).rejects.toThrow('fetch failed');
  await expect(query('SELECT 1')).rejects.toThrow('ECONNREFUSED');
});
