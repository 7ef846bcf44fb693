import { expect, test } from 'vitest';
import { createClient } from '../../shared/inbox/client.js';
import { useApi } from './inbox.js';

const api = useApi();
const TICKET = { ref_type: 'ticket', ref_id: '55', tenant: 'a&b' };

async function openClient() {
  const user = await api.signIn();
  const ids = await user.receive({ ...TICKET, title: '100% + 南' }, { ...TICKET, tenant: 'c' });
  return { ids, client: createClient({ baseUrl: api.stack.apiUrl, family: 'admin', getToken: () => user.token }) };
}

test('the client counts, searches and archives with filters', async () => {
  const { client, ids } = await openClient();
  const filters = { ref_type: 'ticket', ref_id: ['55', '56'], tenant: 'a&b' };
  expect(await client.unreadCounts({ by: 'ref_id', ...filters })).toEqual([{ key: '55', count: 1 }]);
  expect([(await client.unreadCount(filters)).count, (await client.unreadSummary(filters)).total]).toEqual([1, 1]);
  expect((await client.list({ q: '% + 南' })).items).toMatchObject([{ id: ids[0], tenant: 'a&b' }]);
  const { undo } = await client.archiveAll(filters);
  await client.archive(ids[1]);
  expect([await client.undoArchiveAll(undo), (await client.list({ archived: true })).total]).toEqual([
    { updated_count: 1 },
    1,
  ]);
  await client.unarchive(ids[1]);
  expect(await client.list()).toMatchObject({ total: 2, unread: 1 });
});

test.each([{ ref_type: 'ticket', ref_id: [] }, { tenant: '' }, { tenant: null }, { q: '' }])(
  'marking all of %j is refused, and does not mark everything',
  async (filters) => {
    const { client } = await openClient();
    for (const markAll of [client.readAll, client.archiveAll])
      await expect(markAll(filters)).rejects.toMatchObject({ code: 40001 });
    expect((await client.unreadCount()).count).toBe(2);
  },
);
