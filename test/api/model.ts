// What the routes must answer for any rows and filters, worked out with none of the product's code.
import fc from 'fast-check';
import { inDays } from './inbox.js';

export const TENANTS = ['7', 'acme'];
const THREAD_KEYS = { 1: '1', 31: '1f' };

const anyRow = fc
  .record({
    micros: fc.nat(4),
    category: fc.constantFrom('approval', 'approval', 'sync'),
    type: fc.constantFrom('refund.approved', 'sync.failed'),
    severity: fc.constantFrom('info', 'error'),
    state: fc.constantFrom('unread', 'unread', 'read', 'archived'),
    tenant: fc.constantFrom(null, ...TENANTS),
    ref_type: fc.constantFrom(null, 'card', 'card', 'device'),
    ref_id: fc.constantFrom(null, '5', '55'),
    ref_key: fc.constantFrom(null, null, 'k'),
    thread: fc.constantFrom(null, 1, 31),
    title: fc.constantFrom('Привет, Émile', '100% done'),
    body: fc.constantFrom('', 'A_b 南京'),
    expires_at: fc.constantFrom(null, null, inDays(1), inDays(-1)),
  })
  .map(({ state, micros, ...row }) => ({
    ...row,
    is_read: state !== 'unread',
    archived_at: state === 'archived' ? inDays(-1) : null,
    created_at: `2026-01-01T00:00:00.00000${micros}Z`,
  }));

export const anyRows = fc.array(anyRow, { minLength: 10, maxLength: 50, size: 'max' });

/** Each filter's values, and whether a row passes. `as_of` and `up_to_id` stand for the first half of the rows. */
const FILTERS = {
  category: [['sync', 'approval', 'approval,sync'], (row, names) => names.split(',').includes(row.category)],
  type: [['sync.failed'], (row, type) => row.type === type],
  severity: [['error'], (row, severity) => row.severity === severity],
  is_read: [[true, false], (row, isRead) => row.is_read === isRead],
  archived: [[true, false], (row, archived) => (row.archived_at !== null) === archived],
  tenant: [[...TENANTS, 'other'], (row, tenant) => [null, tenant].includes(row.tenant)],
  ref_type: [['card', 'device'], (row, type) => row.ref_type === type],
  ref_id: [['5', '55,k', 'k'], (row, ids) => ids.split(',').some((id) => [row.ref_id, row.ref_key].includes(id))],
  thread: [Object.values(THREAD_KEYS), (row, key) => THREAD_KEYS[row.thread] === key],
  as_of: [['HALF'], (row) => row.early],
  up_to_id: [['HALF'], (row) => row.early],
  q: [
    ['пРИВЕТ', 'éMILE 南', '0%', 'a_B', '_', 'done привет'],
    (row, q) => q.split(' ').every((word) => `${row.title} ${row.body}`.toLowerCase().includes(word.toLowerCase())),
  ],
};

export const MODELLED_FILTERS = Object.keys(FILTERS);

/** Few filters at a time, so that some rows pass. */
export const anyFilters = fc
  .shuffledSubarray(MODELLED_FILTERS, { maxLength: 3 })
  .chain((names) => fc.record(Object.fromEntries(names.map((name) => [name, fc.constantFrom(...FILTERS[name][0])]))))
  .map((filters) => ({ ...(filters.ref_id && { ref_type: 'card' }), ...filters }));

/** Gives the user the rows. It returns them newest first with their ids, and the filters as a request sends them. */
export async function receiveAll(user, given, filters) {
  const half = given.length >> 1;
  const earlyIds = await user.receive(...given.slice(0, half));
  const { as_of } = (await user.get('?page_size=1')).data;
  const ids = [...earlyIds, ...(await user.receive(...given.slice(half)))];
  const rows = given
    .map((row, i) => ({ ...row, id: ids[i], early: i < half }))
    .sort((a, b) => b.created_at.localeCompare(a.created_at) || b.id - a.id);
  const sent = { ...filters, ...(filters.as_of && { as_of }), ...(filters.up_to_id && { up_to_id: earlyIds.at(-1) }) };
  return { rows, sent, query: String(new URLSearchParams(sent)) };
}

/** The shown rows that pass the filters. */
export function passing(rows, filters) {
  return rows
    .filter((row) => row.expires_at === null || row.expires_at > inDays(0))
    .filter((row) =>
      Object.entries({ archived: false, ...filters }).every(([name, value]) => FILTERS[name][1](row, value)),
    );
}

export const unread = (rows) => rows.filter((row) => !row.is_read);
export const idsOf = (rows) => rows.map((row) => row.id);

/** What unread-counts gives for these rows. */
export function countsBy(by, rows, { ref_id } = {}) {
  const wasAsked = (name) => name !== null && (!ref_id || ref_id.split(',').includes(name));
  const targetOf = (row) => [row.ref_id, row.ref_key].find(wasAsked) ?? null;
  const keys = unread(rows).map((row) => (by === 'ref_id' ? targetOf(row) : row[by]));
  return [...new Set(keys)]
    .map((key) => ({ key, count: keys.filter((other) => other === key).length }))
    .sort((a, b) => b.count - a.count || Number(a.key === null) - Number(b.key === null) || (a.key < b.key ? -1 : 1));
}

const STATES = `
  SELECT id, is_read, archived_at IS NOT NULL AS archived FROM tb_notification WHERE recipient_id = $1
  ORDER BY created_at DESC, id DESC`;

/** Each stored row's state. */
export const storedStates = (database, user) => database.query(STATES, [user.id]);

/** The same in the model, after the rows in `marked` have had this change. */
export function states(rows, marked = [], change = {}) {
  return rows.map((row) => ({
    id: row.id,
    is_read: row.is_read,
    archived: row.archived_at !== null,
    ...(marked.includes(row) && change),
  }));
}

/** What each route that marks many rows would mark among those that pass, and how. */
export const BULK_MARKS = {
  'read-all': { marks: unread, change: { is_read: true } },
  'archive-all': {
    marks: (rows) => rows.filter((row) => row.archived_at === null),
    change: { is_read: true, archived: true },
  },
};
