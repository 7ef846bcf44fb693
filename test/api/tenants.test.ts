import { connect, type NatsConnection } from '@nats-io/transport-node';
import fc from 'fast-check';
import { SignJWT } from 'jose';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_BATCHED_ROWS } from '../../services/query-api/inbox/inbox-reader.js';
import { answerAccess } from '../../shared/producer/index.js';
import { runCli } from '../support/processes.js';
import { call, times, useApi } from './inbox.js';
import { anyFilters, anyRows, countsBy, passing, receiveAll, states, storedStates, TENANTS } from './model.js';

const api = useApi({ env: { ADMIN_TENANT_CLAIM: 'org.id', CUSTOMER_TENANT_CLAIM: 'org_id' } });

let owner: NatsConnection;
const questions = [];
beforeAll(async () => {
  owner = await connect({ servers: api.stack.nats.url });
  answerAccess(owner, 'refund_detail', (question) => questions.push(question) > 0);
  await owner.flush();
});
afterAll(() => owner.close());

/** The routes that take neither filters nor an id, and that say nothing of notifications. */
const PER_PERSON = ['/categories', '/types', '/preferences'];

/** Calls every route that reads or changes rows, and gives the answers with each id replaced by the row's `index`. */
async function useEveryRoute(user, rows, query, askedAbout) {
  const answers = [];
  const indexOf = (id) => rows.find((row) => row.id === id).index;
  async function ask(method, path, { search = query, id, body } = {}) {
    const { code, data } = await user[method](`${path.replace('{id}', id)}?${search}`, { body });
    // Two failures would be equal too. A route may only be missing in a family, or refuse what it was sent.
    expect([0, 40001, 40401]).toContain(code);
    const { as_of: _, next_cursor: __, undo, items, ...rest } = data ?? {};
    answers.push({ path, code, rest, items: items?.map((item) => [indexOf(item.id), item.thread, item.severity]) });
    return data;
  }
  const { as_of } = await ask('get', '');
  const { next_cursor } = await ask('get', '', { search: `${query}&threaded=true&page_size=2` });
  await ask('get', '', { search: `${query}&threaded=true&since=${as_of}&cursor=${next_cursor ?? ''}` });
  for (const path of ['/unread-count', '/unread-summary']) await ask('get', path);
  for (const by of ['type', 'ref_id']) await ask('get', '/unread-counts', { search: `${query}&by=${by}` });
  for (const route of ['read-all', 'archive-all']) {
    const { undo } = await ask('put', `/${route}`);
    await ask('put', `/undo-${route}`, { body: JSON.stringify({ undo: undo ?? '' }) });
  }
  for (const [i, id] of askedAbout.entries()) {
    await ask('get', '/{id}/target', { id });
    await ask('put', `/{id}/${['read', 'unread', 'archive', 'unarchive'][i % 4]}`, { id });
  }
  return answers;
}

test("no route, with any parameter, tells of another tenant's rows or changes them, but for the switcher", async () => {
  const { paths } = await (await fetch(`${api.stack.apiUrl}/openapi.json`)).json();
  const routes = Object.keys(paths).flatMap((path) => path.match(/^\/api\/admin\/notifications(.*)/)?.[1] ?? []);
  const inputs = [anyRows, anyFilters, fc.constantFrom(...TENANTS, undefined), fc.constantFrom('admin', 'customer')];
  const property = fc.asyncProperty(...inputs, async (generated, filters, tenant, family) => {
    const isOwn = (row) => row.tenant === null || row.tenant === tenant;
    const given = generated.map((row, index) => ({
      ...row,
      index,
      ref_type: row.ref_type === 'device' ? 'refund_detail' : row.ref_type,
    }));
    // The twin has the same rows of this tenant. In place of the others, it has somebody else's.
    const [user, twin] = await Promise.all(times(2).map(() => api.signIn(family, undefined, tenant)));
    const mine = await receiveAll(user, given, filters);
    const twins = await receiveAll(
      twin,
      given.map((row) => (isOwn(row) ? row : { ...row, recipient_id: 'x' })),
      filters,
    );

    const switcher = await user.get(`/unread-counts?by=tenant&${mine.query}`);
    const visible = mine.rows.filter((row) => family === 'admin' || row.category === 'approval');
    if (filters.q || filters.ref_type) expect(switcher.code).toBe(40001);
    else
      expect(switcher.data).toEqual(
        countsBy('tenant', passing(filters.thread ? visible.filter(isOwn) : visible, filters)),
      );

    const firstEight = ({ rows }) => rows.slice(0, 8).map((row) => row.id);
    const [answers, twinsAnswers] = await Promise.all([
      useEveryRoute(user, mine.rows, mine.query, firstEight(mine)),
      useEveryRoute(twin, twins.rows, twins.query, firstEight(twins)),
    ]);
    expect(answers).toEqual(twinsAnswers);
    expect(new Set([...answers.map(({ path }) => path), ...PER_PERSON])).toEqual(new Set(routes));
    const foreign = (all) => all.filter((_, i) => !isOwn(mine.rows[i]));
    expect(foreign(await storedStates(api.stack.database, user))).toEqual(foreign(states(mine.rows)));
  });
  await fc.assert(property, { seed: 20270102, numRuns: 50 });
});

test.each(['read-all', 'archive-all'])(
  'the undo of %s in one tenant changes no row of it from another',
  async (route) => {
    const inA = await api.signIn('admin', undefined, 'a');
    const inB = await api.signIn('admin', inA.id, 'b');
    await inA.receive({ tenant: 'a' });
    const body = JSON.stringify({ undo: (await inA.put(`/${route}`)).data.undo });
    expect((await inB.put(`/undo-${route}`, { body })).data.updated_count).toBe(0);
    expect((await inA.put(`/undo-${route}`, { body })).data.updated_count).toBe(1);
  },
);

test.each([0, MAX_BATCHED_ROWS])(
  "one person's requests in two tenants do not mix, among %i more rows",
  async (size) => {
    const inA = await api.signIn('admin', undefined, 'a');
    const inB = await api.signIn('admin', inA.id, 'b');
    await inA.receive(...times(size + 2, { tenant: 'a' }), { tenant: 'b' }, {});
    const counts = await Promise.all(times(10).flatMap(() => [inA.count(), inB.count()]));
    expect(counts).toEqual(times(10).flatMap(() => [size + 3, 2]));
  },
);

test.each([[7, 2], ['7', 2], ...[undefined, null, '', 0, true, ['7'], { id: 7 }, '7\n'].map((claim) => [claim, 1])])(
  'a token whose tenant is %j reaches %i rows',
  async (id, count) => {
    const user = await api.signIn();
    await user.receive({}, { tenant: '7' }, { tenant: '8' });
    const token = await new SignJWT({ sub: user.id, org: { id } })
      .setProtectedHeader({ alg: 'HS256' })
      .setExpirationTime('1h')
      .sign(Buffer.from(api.stack.env.ADMIN_JWT_SECRET));
    expect((await call(`${user.url}/unread-count`, token)).data.count).toBe(count);
  },
);

test("the access check and the target have the row's tenant", async () => {
  const user = await api.signIn('admin', undefined, 'a');
  const [id] = await user.receive({ tenant: 'a', ref_type: 'refund_detail', ref_id: '55' });
  const target = { target_type: 'refund_detail', target_id: '55', target_key: null, tenant: 'a' };
  expect((await user.get(`/${id}/target`)).data).toEqual({ ...target, available: true });
  expect(questions.at(-1)).toEqual({ recipient_kind: 'account', recipient_id: user.id, ...target });
});

test('belfry token --tenant prints a token of that tenant, and needs the claim to be set', async () => {
  const user = await api.signIn();
  await user.receive({ tenant: 'a' }, { tenant: 'b' });
  const args = ['token', '--account', user.id, '--tenant', 'a'];
  const { stdout } = await api.stack.cli(args);
  expect((await call(user.url, stdout.trim())).data.items).toMatchObject([{ tenant: 'a' }]);
  const { ADMIN_JWT_SECRET } = api.stack.env;
  expect((await runCli(args, { env: { ADMIN_JWT_SECRET } })).stderr).toContain('ADMIN_TENANT_CLAIM');
});
