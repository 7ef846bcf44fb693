// The example in examples/tasks shares nothing with the built-in catalog. This runs it as its first lines say.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '@nats-io/transport-node';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { answerAccess } from '../../shared/producer/index.js';
import { type Dev, initialisedDataFolder, paste, readBanner, startDev } from '../support/dev.js';
import { runCli, spawnCli } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';
import { newPage, texts } from './browser.js';
import { startHostSite } from './host-site.js';

const site = await startHostSite();
const user = { env: { XDG_STATE_HOME: tempFolder('state') } };
const belfry = async (...args) => (await runCli(args, user)).stdout.trim();
const listed = async (run) => JSON.parse(await paste(run.command('curl'))).data.items;
let dev: Dev;

beforeAll(async () => {
  const env = { ...user.env, CATALOG: 'examples/tasks/catalog.mjs', CORS_ORIGINS: site.url };
  const child = spawnCli(['dev', '--no-demo', '--port', '0', '--data-dir', await initialisedDataFolder()], { env });
  dev = await readBanner(child);
  expect(await listed(dev)).toEqual([]);
  expect(await belfry('publish', 'examples/tasks/events.jsonl')).toMatch(/^Published \d+ events/);
  await vi.waitUntil(async () => (await belfry('trace', 'tasks-invoice-1001')).includes('delivered'), 45_000);
});
afterAll(() => dev?.child.end('SIGTERM'));

/** Opens the drawer of a page in this language. The browser's own time zone is neither of the recipients'. */
async function openDrawer(account, lang) {
  site.examples.set(
    `/${account}`,
    `<!doctype html><html lang="${lang}"><meta charset="utf-8"><belfry-bell></belfry-bell>
    <script type="module">
      import { createInbox } from '/inbox.min.js';
      document.querySelector('belfry-bell').inbox = createInbox({
        baseUrl: '${dev.printed('API')}',
        family: 'admin',
        getToken: () => '${await belfry('token', '--account', account)}',
        routes: { task: ({ target_id }) => '#/tasks/' + target_id },
      });
    </script>`,
  );
  const page = await newPage({ timezoneId: 'America/New_York' });
  await page.goto(`${site.url}/${account}`);
  await page.locator('[part=bell]').click();
  return { page, titles: page.locator('[part=item-title] [dir]'), bodies: page.locator('[part~=item-body]') };
}

test.each([
  {
    account: '1',
    lang: 'en',
    tabs: ['Tasks', 'Mentions', 'Comments', 'Billing'],
    // This watcher wrote the comments, and so is not told of them.
    shown: ['Invoice 1001', 'User 2 completed “Release 2.0”', 'Task due'],
    due: /is due on March 4, 2030 at 9:00\sAM GMT\+1/,
    unread: '3',
  },
  {
    account: '2',
    lang: 'de-DE',
    tabs: ['Aufgaben', 'Erwähnungen', 'Kommentare', 'Abrechnung'],
    shown: [
      'Aufgabe fällig',
      'User 1 hat Sie in „Release 2.0“ erwähnt',
      'User 1 hat „Release 2.0“ kommentiert',
      'User 1 hat Ihnen eine Aufgabe zugewiesen',
    ],
    due: /ist am 4. März 2030 um 0?9:00 MEZ/,
    unread: '5',
  },
  {
    account: '3',
    lang: 'zh-CN',
    tabs: ['任务', '提及', '评论', '账单'],
    shown: [
      'User 2 完成了“Release 2.0”',
      '任务即将到期',
      'User 1 在“Release 2.0”中提到了您',
      'User 1 评论了“Release 2.0”',
    ],
    due: /将于 .*16:00/,
    unread: '5',
  },
])(
  'the bell of account $account is in $lang and its own time zone',
  async ({ account, lang, tabs, shown, due, unread }) => {
    const { page, titles, bodies } = await openDrawer(account, lang);
    await texts(titles).toEqual(shown);
    await texts(bodies).toContainEqual(expect.stringMatching(due));
    await texts(page.locator('[part=badge]')).toEqual([unread]);
    await texts(page.getByRole('tab')).toEqual([
      expect.any(String),
      ...tabs.map((tab) => expect.stringContaining(tab)),
    ]);
  },
);

test("a tab shows its category's thread, whose rows lead to the product's own page", async () => {
  const { host, username, password } = new URL(dev.printed('NATS'));
  const nats = await connect({ servers: host, user: username, pass: password });
  onTestFinished(() => nats.close());
  answerAccess(nats, 'task', ({ recipient_id, target_id }) => recipient_id === '2' && target_id === 'T-1');
  await nats.flush();

  const { page, titles, bodies } = await openDrawer('2', 'de-DE');
  await page.getByRole('tab', { name: 'Kommentare' }).click();
  await texts(bodies).toEqual(['The tests pass now.']);
  await page.locator('[part~=thread-toggle]').click();
  await texts(bodies).toContain('The draft is at https://example.com/notes');
  await titles.last().click();
  await page.waitForURL(/#\/tasks\/T-1$/);
});

test('the printed commands work, and nothing of the built-in sample became a dead letter', async () => {
  const before = await listed(dev);
  await paste(dev.command('psql'));
  await expect.poll(() => listed(dev)).toHaveLength(before.length + 1);
  expect(await belfry('status')).toMatch(/Retrying: 0\b.*Dead letters: 0\b/s);
});

test('the printed commands also work if only a group is notified, and the demo is left out', async () => {
  const cwd = tempFolder();
  writeFileSync(
    join(cwd, 'catalog.mjs'),
    `import example from '${join(ROOT, 'examples/tasks/catalog.mjs')}';
    export default { ...example, entries: { 'task.due': example.entries['task.due'] } };`,
  );
  const run = await startDev(['--data-dir', await initialisedDataFolder()], {
    cwd,
    env: { XDG_STATE_HOME: tempFolder('state'), CATALOG: 'catalog.mjs' },
  });
  expect(run.child.output()).toContain('The demo is left out');
  await paste(run.command('psql'));
  await expect.poll(() => listed(run)).toMatchObject([{ type: 'task.due' }]);
});
