import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { FAMILY_PATHS, type Family } from '../../shared/contract/constants.js';
import type { TestDatabase } from '../support/database.js';
import type { ServiceProcess } from '../support/processes.js';
import { type Stack, type StackOptions, startStack } from '../support/stack.js';

const DEFAULTS = {
  recipient_kind: 'account',
  category: 'approval',
  type: 'refund.approved',
  severity: 'info',
  title: 'Title',
  body: 'Body',
  is_read: false,
};

const INSERT = `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body,
    ref_type, ref_id, ref_key, is_read, read_at, expires_at, created_at, thread, withdrawn_at, tenant, details, archived_at)
  SELECT event_id, recipient_kind, recipient_id, category, type, severity, title, body,
    ref_type, ref_id, ref_key, is_read, read_at, expires_at, coalesce(created_at, now()), thread, withdrawn_at, tenant,
    details, archived_at
  FROM json_populate_recordset(NULL::tb_notification, $1) RETURNING id`;

/** Inserts notifications as an import would, and gives their ids in order. */
export async function insertRows(database: Pick<TestDatabase, 'query'>, rows: object[]): Promise<string[]> {
  const filled = rows.map((row) => ({ ...DEFAULTS, event_id: randomUUID(), ...row }));
  return (await database.query(INSERT, [JSON.stringify(filled)])).map((row) => row.id);
}

/** Begins a transaction, which ends with the test at the latest. */
export async function begin(database: TestDatabase) {
  const client = await database.pool.connect();
  onTestFinished(() => client.release(true));
  await client.query('BEGIN');
  const query: TestDatabase['query'] = async (text, values) => (await client.query(text, values)).rows;
  return { query };
}

/** The database's statements that wait for a lock. */
export const waitingForLocks = (database: TestDatabase) =>
  database.query("SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");

/** So many copies of a row. */
export const times = (count: number, row: object = {}) => Array.from({ length: count }, () => row);

/** The time so many days from now. */
export const inDays = (days: number) => new Date(Date.now() + days * 86_400_000).toISOString();

/** Makes one request, and gives the envelope with the status and headers beside it. */
export async function call(url: string, token?: string, init: RequestInit = {}) {
  const headers = { ...(token && { authorization: `Bearer ${token}` }), ...init.headers };
  const response = await fetch(url, { ...init, headers });
  return { status: response.status, headers: response.headers, ...(await response.json()) };
}

/** A signed-in recipient, new unless an id is given. */
export async function signIn(stack: Stack, family: Family = 'admin', id: string = randomUUID(), tenant?: string) {
  const token = await stack.token(family, id, tenant);
  const url = stack.apiUrl + FAMILY_PATHS[family];
  const owner = { recipient_kind: family === 'admin' ? 'account' : 'personal_customer', recipient_id: id };
  const get = (path = '', init?: RequestInit) => call(url + path, token, init);
  return {
    id,
    token,
    url,
    get,
    put: (path: string, init?: RequestInit) => call(url + path, token, { ...init, method: 'PUT' }),
    receive: (...rows: object[]) =>
      insertRows(
        stack.database,
        rows.map((row) => ({ ...owner, ...row })),
      ),
    count: async () => (await get('/unread-count')).data.count,
    ids: async (query = '') => (await get(query)).data.items.map((item: { id: string }) => item.id),
  };
}

/** Waits for the access log's line about the answer that has these headers. */
export async function loggedLine(service: ServiceProcess, headers: Headers) {
  const field = `"request_id":"${headers.get('x-request-id')}"`;
  const completeLines = () => service.output().split('\n').slice(0, -1);
  const find = () => completeLines().find((line) => line.includes(field));
  await expect.poll(find).toBeDefined();
  return JSON.parse(find());
}

/** Runs query-api alone for the tests of one file. */
export function useApi(options: StackOptions = {}) {
  let stack: Stack;
  beforeAll(async () => {
    stack = await startStack({ ...options, services: ['query-api'] });
  });
  afterAll(() => stack?.stop());
  return {
    get stack() {
      return stack;
    },
    signIn: (family?: Family, id?: string, tenant?: string) => signIn(stack, family, id, tenant),
  };
}
