import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { belfryMigrations, outboxMigrations } from '../../../dist/shared/postgres/migrate/files.js';

/** The account with the large inbox. The others are numbered from 1. */
export const HEAVY = 'heavy';
/** Rows older than this are past every retention, and no other row is past any. */
export const DUE = "created_at < now() - interval '365 days'";

/** Where rows have tenants, this one has eight in ten. Of the rest, half have one of three others and half have none. */
export const MAIN_TENANT = '1001';

const TENANT_AND_DETAILS = `,
  CASE WHEN pick / 7 % 10 < 8 THEN '${MAIN_TENANT}' WHEN pick / 7 % 10 = 8 THEN (1002 + pick % 3)::text END,
  jsonb_build_object('agent_id', pick % 500, 'agent_name', 'Agent ' || pick % 500)`;

const ROWS_PER_ACCOUNT = 200;
/** How many ordinary accounts the table has. */
export const accountsOf = ({ rows }) => Math.ceil(rows / ROWS_PER_ACCOUNT);

// Four rows to an event, for accounts picked by a hash, so that an inbox is spread over the whole table. The older half
// is due. Three rows in ten are unread, and so are all of the heavy account's. Its rows are in 5 threads; in the other
// inboxes, expiry rows are in 5 threads and sync rows in one.
const insertRows = (size, from, to) => `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type,
    ref_id, is_read, read_at, expires_at, created_at, thread${size.tenants ? ', tenant, details' : ''})
  SELECT 'seed-' || to_hex(event * 2654435761 % 4294967296), 'account',
    CASE WHEN heavy THEN '${HEAVY}' ELSE ((pick / 10 + n % 4 * 37) % ${accountsOf(size)} + 1)::text END,
    ('{approval,expiry,sync,system}'::text[])[kind],
    ('{refund.approved,package.expiring,sync.failed,system.alert}'::text[])[kind],
    ('{info,warning,error,warning}'::text[])[kind], '退款申请已通过', '您的 ' || event % 9000 || '.50 元退款申请已通过审核。',
    'refund_detail', 'R' || event, is_read, CASE WHEN is_read THEN at + interval '1 hour' END,
    CASE WHEN kind > 1 THEN at + interval '30 days' END, at,
    CASE WHEN heavy OR kind = 2 THEN hashint8extended(pick / 10 % 5, kind) WHEN kind = 3 THEN 1 END
    ${size.tenants ? TENANT_AND_DETAILS : ''}
  FROM generate_series(${from}::bigint, ${to} - 1) AS n,
    LATERAL (SELECT n / 4 AS event, hashint8(n / 4) & 2147483647 AS pick,
      n % ${Math.round(size.rows / size.heavy)} = 0 AS heavy OFFSET 0) AS picked,
    LATERAL (SELECT CASE WHEN heavy THEN 1 ELSE ('{1,1,1,1,1,1,2,2,3,4}'::int[])[pick % 10 + 1] END AS kind,
      NOT heavy AND (hashint8(-n) & 1023) > 306 AS is_read,
      now() - interval '1 day' * (300 * (1 - event * 4.0::float / ${size.rows})
        + CASE WHEN n < ${size.rows / 2} THEN 250 ELSE 0 END) AS at OFFSET 0) AS made`;

const INSERT_OUTCOMES = `
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, recipients, recorded_at)
  SELECT event_id, md5(event_id)::uuid, type, 'delivered', 1, 4, created_at FROM tb_notification WHERE id % 4 = 0`;

const INDEXES = `
  SELECT indexrelid::regclass AS name, pg_get_indexdef(indexrelid) AS definition FROM pg_index
  WHERE indrelid IN ('tb_notification'::regclass, 'tb_event_outcome'::regclass) AND NOT indisprimary`;

async function fill(database, size) {
  const session = await database.session();
  await session.query("SET maintenance_work_mem = '1GB'");
  // So that an earlier release, which ignores the column, is seeded with the same rows.
  await session.query('ALTER TABLE tb_notification ADD IF NOT EXISTS thread bigint');
  const indexes = await database.query(INDEXES);
  const vacuumed = Math.round(size.rows * 0.99);
  for (const { name } of indexes) await session.query(`DROP INDEX ${name}`);
  await session.query(insertRows(size, 0, vacuumed));
  await session.query(INSERT_OUTCOMES);
  for (const { definition } of indexes) await session.query(definition);
  await session.query('VACUUM (FREEZE, ANALYZE)');
  // Halfway to the next autovacuum, which comes at 2%: 1% of the rows are new, and about 1%, all over, have been read.
  await session.query(insertRows(size, vacuumed, size.rows));
  await session.query(`
    UPDATE tb_notification SET is_read = true, read_at = now()
    WHERE NOT is_read AND recipient_id <> '${HEAVY}' AND (hashint8(id) & 31) = 0`);
}

const digest = (text) => hash('sha1', text).slice(0, 8);

/** The name of the seeded database, whose rows may have `tenants` and details. It is made unless one of this size, schema and recipe is there. */
export async function seeded(lab, { tenants = false } = {}) {
  const { admin } = lab;
  const size = { ...lab.size, tenants };
  const recipe = [belfryMigrations(), outboxMigrations('public'), readFileSync(new URL(import.meta.url), 'utf8')];
  const prefix = `${tenants ? 'tenants' : 'seeded'}_${digest(lab.checkout)}_${size.rows}_${size.heavy}_`;
  const name = prefix + digest(JSON.stringify(recipe));
  const kept = await admin.query('SELECT datname FROM pg_database WHERE starts_with(datname, $1)', [prefix]);
  if (kept.some(({ datname }) => datname === name)) return name;
  for (const { datname } of kept) await admin.query(`DROP DATABASE ${datname}`);
  console.error(`Seeding ${size.rows} rows ...`);
  await lab.within(async () => {
    const database = await lab.database();
    await lab.within(() => fill(lab.connect(database.name), size));
    await admin.query(`ALTER DATABASE ${database.name} RENAME TO ${name}`);
    await admin.query('CHECKPOINT');
  }, 'seeding');
  return name;
}
