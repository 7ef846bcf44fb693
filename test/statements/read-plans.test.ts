import { countUnread, countUnreadBy } from '../../services/query-api/inbox/sql/count-unread.js';
import { LIST_BY_INDEX } from '../../services/query-api/inbox/sql/list-by-index.js';
import { LIST_ALL_THREADS, LIST_BY_ROWS, LIST_THREADS } from '../../services/query-api/inbox/sql/list-by-rows.js';
import { MARK_ALL } from '../../services/query-api/inbox/sql/mark-all.js';
import { FIND_REFERENCE, MARK_ONE } from '../../services/query-api/inbox/sql/single-row.js';
import { FILTER_NAMES, INDEXED_FILTERS } from '../../shared/contract/http-filters.js';
import { type PlanCase, testPlans } from './plans.js';

const [UNREAD, ALL, BY_ID] = ['ix_notification_unread', 'ix_notification_category', 'tb_notification_pkey'];

// Account 7 has every 2,000th row, and half of them are unread. Row 7 is its first.
const insert = (first, last) => `
  INSERT INTO tb_notification (id, event_id, recipient_kind, recipient_id, category, type, severity, title, body, is_read, thread)
  SELECT n, n, 'account', n % 2000, 'sync', 'a.b', 'info', 'Title', 'Body', n / 2000 % 2 = 1, nullif(n % 3, 0)
  FROM generate_series(${first}, ${last}) n`;

const PAGE = { size: 20, skip: 0, after_at: 'infinity', after_id: 0 };
const batch = (...more) => ['account', null, ['7'], null, ...more];
const inbox = (...requests) => batch(2000, ...requests.map((request) => [JSON.stringify(request)]));
const one = (...more) => ['account', null, '7', null, ...more];

const cases: Record<string, PlanCase> = {};
function add(name, statement, values, mayRead, maxPages = 100) {
  cases[name] = { statement, values, mayRead, maxPages };
}

const COUNTS = { 'no filter': [], 'indexed filters': INDEXED_FILTERS, 'any filters': FILTER_NAMES };
for (const [name, filters] of Object.entries(COUNTS)) {
  const values = filters.length > 0 ? inbox({}) : inbox();
  add(`a count with ${name}`, countUnread(filters), values, [UNREAD]);
  for (const key of ['category', 'tenant', 'type'] as const)
    add(`a count by ${key} with ${name}`, countUnreadBy(key, filters), values, [UNREAD]);
}
add('a count by target', countUnreadBy('ref_id', FILTER_NAMES), inbox({}), [UNREAD]);

const LISTS = { 'plain page': LIST_BY_INDEX, 'first page of threads': LIST_THREADS, 'filtered page': LIST_BY_ROWS };
for (const [name, { all, unread }] of Object.entries(LISTS)) {
  const page = { ...PAGE, threaded: name !== 'plain page' };
  add(`the ${name}`, all, inbox(page), [ALL, BY_ID]);
  add(`the ${name} of unread rows`, unread, inbox({ ...page, is_read: false }), [UNREAD, BY_ID]);
}
add('the first page of all threads', LIST_ALL_THREADS, inbox({ ...PAGE, threaded: true }), [ALL, BY_ID]);

add('finding a target', FIND_REFERENCE, batch([7]), [BY_ID], 10);
for (const [mark, statement] of Object.entries(MARK_ONE)) add(`${mark} of one row`, statement, batch([7]), [BY_ID], 50);

for (const [route, { mark, undo }] of Object.entries(MARK_ALL)) {
  // Until the table has been analysed, read-all may take either index of the inbox.
  const reads = route === 'read-all' ? [UNREAD, ALL] : [ALL];
  add(route, mark, one('{}', '{}'), reads, 250);
  add(`undo-${route}`, undo, one('2027-01-02T03:04:05Z'), [ALL]);
}

testPlans({ tables: ['tb_notification'], insert, size: 20_000, cases });
