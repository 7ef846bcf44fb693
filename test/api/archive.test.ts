import { expect, test } from 'vitest';
import { inDays, useApi } from './inbox.js';

const api = useApi();
const undo = async (user, route, undo) =>
  (await user.put(`/undo-${route}`, { body: JSON.stringify({ undo }) })).data.updated_count;
/** What the writer does to a row that a resolution selects. */
const resolve = (id) =>
  api.stack.database.query(
    'UPDATE tb_notification SET is_read = true, read_at = coalesce(read_at, now()), resolved_at = now() WHERE id = $1',
    [id],
  );

test.each(['admin', 'customer'])(
  '%s: archiving reads a row, and unread or unarchive brings it back',
  async (family) => {
    const user = await api.signIn(family);
    const read_at = inDays(-1);
    const [wasUnread, wasRead] = await user.receive({}, { is_read: true, read_at });
    for (const id of [wasUnread, wasRead, wasRead]) await user.put(`/${id}/archive`);
    expect([await user.ids(), await user.count()]).toEqual([[], 0]);
    expect((await user.get('?archived=true')).data.items).toMatchObject([
      { id: wasRead, read_at },
      { id: wasUnread, is_read: true, read_at: expect.any(String) },
    ]);
    await user.put(`/${wasUnread}/unarchive`);
    await user.put(`/${wasRead}/unread`);
    await user.put(`/${wasRead}/read`);
    expect([await user.ids('?is_read=true'), await user.ids('?archived=true')]).toEqual([[wasRead, wasUnread], []]);
  },
);

test.each([
  ['/{id}/read', false],
  ['/read-all', false],
  ['/{id}/archive', true],
  ['/archive-all', true],
])('%s treats an archived row that 0.2.0 has marked unread like any unread row', async (route, archived) => {
  const user = await api.signIn();
  const [id] = await user.receive({ is_read: false, archived_at: inDays(-1) });
  expect(await user.ids()).toEqual([id]);
  await user.put(route.replace('{id}', id));
  expect(await user.ids(`?is_read=true&archived=${archived}`)).toEqual([id]);
});

test("mine, another's and none get one answer, and another's is untouched", async () => {
  const [user, other] = await Promise.all([api.signIn(), api.signIn()]);
  const [mine] = await user.receive({});
  const [listed, archived] = await other.receive({}, { is_read: true, archived_at: inDays(-1) });
  for (const mark of ['archive', 'unarchive']) {
    for (const id of [mine, listed, archived, '987654321', '9'.repeat(30)])
      expect(await user.put(`/${id}/${mark}`)).toMatchObject({ status: 200, code: 0, data: null });
  }
  expect([await other.ids('?is_read=false'), await other.ids('?archived=true')]).toEqual([[listed], [archived]]);
});

test("read-all's undo leaves alone what has been resolved or archived since", async () => {
  const user = await api.signIn();
  const [resolvedBefore, resolved, archived, broughtBack] = await user.receive({}, {}, {}, {});
  await resolve(resolvedBefore);
  await user.put(`/${resolvedBefore}/unread`);
  const { data } = await user.put('/read-all');
  await resolve(resolved);
  await user.put(`/${archived}/archive`);
  for (const mark of ['archive', 'unarchive']) await user.put(`/${broughtBack}/${mark}`);
  expect([await undo(user, 'archive-all', data.undo), await undo(user, 'read-all', data.undo)]).toEqual([0, 1]);
  expect([await user.ids('?is_read=false'), await user.ids('?archived=true')]).toEqual([[resolvedBefore], [archived]]);
});

test("archive-all's undo brings back its own rows, once, and unread if they were and are not resolved", async () => {
  const user = await api.signIn();
  const read_at = inDays(-1);
  const [wasUnread, wasRead, resolved, again, before] = await user.receive({}, { is_read: true, read_at }, {}, {}, {});
  await user.put(`/${before}/archive`);
  const { data } = await user.put('/archive-all');
  expect(data.updated_count).toBe(4);
  await resolve(resolved);
  await user.put(`/${again}/unarchive`);
  await user.put(`/${again}/archive`);
  expect([await undo(user, 'archive-all', data.undo), await undo(user, 'archive-all', data.undo)]).toEqual([3, 0]);
  expect((await user.get()).data.items).toMatchObject([
    { id: resolved, is_read: true },
    { id: wasRead, is_read: true, read_at },
    { id: wasUnread, is_read: false, read_at: null },
  ]);
  expect(await user.ids('?archived=true')).toEqual([before, again]);
});
