import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { build, transform } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createInbox } from './core.js';

const { outputFiles, metafile } = await build({
  entryPoints: [fileURLToPath(new URL('./core.ts', import.meta.url))],
  bundle: true,
  minify: true,
  format: 'esm',
  metafile: true,
  write: false,
});

test('belfry/inbox/core needs no library, and is under 8 kB gzipped', () => {
  expect(Object.keys(metafile.inputs).filter((file) => file.includes('node_modules'))).toEqual([]);
  expect(gzipSync(outputFiles[0].text).length).toBeLessThan(8000);
});

test('it lists, searches and opens with only fetch and timers, as in React Native', async () => {
  const item = { id: '7', ref_type: 'task', is_read: false };
  const page = { items: [item], total: 1, page: 1, page_size: 20, unread: 1, unread_count: 3, as_of: 'a' };
  const target = { target_type: 'task', target_id: '55', tenant: 'acme', available: true };
  const answers = { notifications: page, target, categories: [], types: [], preferences: { muted_types: [] } };
  const urls = [];
  const fetch = async (url) => {
    urls.push(url);
    return Response.json({ code: 0, data: answers[url.split('?')[0].split('/').pop()] ?? {} });
  };
  const { code } = await transform(outputFiles[0].text, { format: 'iife', globalName: 'core' });
  const core = runInNewContext(`${code}; core`, {
    window: {},
    fetch,
    setTimeout,
    clearTimeout,
    AbortController,
  });
  const navigate = vi.fn();
  const routes = { task: ({ tenant, target_id }) => `/${tenant}/tasks/${target_id}` };
  const inbox = core.createInbox({
    baseUrl: '',
    family: 'admin',
    getToken: () => 'token',
    tenant: 'acme',
    routes,
    navigate,
  });
  const feed = inbox.feed();
  onTestFinished(feed.subscribe(() => undefined));
  await feed.setQuery({ q: 'R&D 50%' });
  expect(urls).toContain('/api/admin/notifications?page=1&q=R%26D%2050%25&tenant=acme');
  expect(inbox.getState()).toMatchObject({ count: 3, connection: 'ok' });
  expect(await feed.open(feed.getState().items[0])).toBe('navigated');
  expect(navigate).toHaveBeenCalledWith('/acme/tasks/55');
});

test.each([1.9, 0, Number.NaN])('refuses a pollSeconds of %d', (pollSeconds) => {
  expect(() => createInbox({ baseUrl: '', family: 'admin', getToken: () => null, pollSeconds })).toThrow('at least 2');
});

test('a token that is new at every call does not make it load over and over', async () => {
  vi.stubGlobal('fetch', async () => Response.json({ code: 0, data: { count: 3 } }));
  onTestFinished(() => void vi.unstubAllGlobals());
  let calls = 0;
  const inbox = createInbox({ baseUrl: '', family: 'admin', getToken: () => `token ${Math.min(++calls, 50)}` });
  onTestFinished(inbox.subscribe(() => undefined));
  await inbox.refresh();
  await inbox.refresh();
  expect([calls, inbox.getState().count]).toEqual([2, 3]);
});

test.each([
  ['`watchLabels`', (inbox) => inbox.watchLabels('en')],
  ['a feed', (inbox) => inbox.feed().subscribe(() => undefined)],
])('without the elements, %s keeps `mutedTypes` up to date', async (_, watch) => {
  const preferences = { muted_types: [] };
  const answers = { notifications: { items: [], total: 0, page: 1, page_size: 20 }, preferences };
  vi.stubGlobal('fetch', async (url) => Response.json({ code: 0, data: answers[url.split('/').pop()] ?? [] }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const inbox = createInbox({ baseUrl: '', family: 'admin', getToken: () => 'token' });
  onTestFinished(watch(inbox));
  await inbox.refresh();
  preferences.muted_types = ['task.due'];
  await inbox.refresh();
  expect(inbox.getState()).toMatchObject({ connection: 'ok', mutedTypes: ['task.due'] });
});
