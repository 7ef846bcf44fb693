import type { Locale } from '../../../shared/contract/constants.js';
import type { Database } from '../../../shared/database/database.js';
import { pause } from '../../../shared/runtime/time.js';

const DELIVERED_WITHIN_MS = 10_000;

/** The shop owner whose inbox the printed commands use. */
export const SAMPLE_ACCOUNT = '1';

/** The event that the printed `psql` command publishes. */
export const TRIAL_EVENT = {
  type: 'refund.approved',
  data: { refund_id: '1001', amount_fen: 1250, applicant_id: SAMPLE_ACCOUNT },
};

const TYPED = {
  'zh-CN': { shop: '南山店', title: '欢迎使用 Belfry', message: '这条示例通知发给财务和运维角色。' },
  en: { shop: 'Harbour Shop', title: 'Welcome to Belfry', message: 'This sample goes to the finance and ops roles.' },
};

/** The ids are those of the demo's people and records, so that these notifications lead somewhere. */
function sampleEvents(locale: Locale): [type: string, data: object][] {
  const { shop, title, message } = TYPED[locale];
  const expires_at = new Date(Date.now() + 30 * 86_400_000).toISOString();
  const account = (account_id: string, ...roles: string[]): [string, object] => [
    'directory.account.changed',
    { account_id, version: 1, enabled: true, roles },
  ];
  return [
    account(SAMPLE_ACCOUNT),
    account('2', 'finance'),
    account('3', 'ops'),
    ['directory.shop.changed', { shop_id: '7', version: 1, primary_account_id: SAMPLE_ACCOUNT }],
    ['directory.customer.changed', { customer_id: '1', version: 1, enabled: true }],
    [TRIAL_EVENT.type, TRIAL_EVENT.data],
    ['wallet.low_balance', { shop_id: '7', shop_name: shop, balance_fen: 1250, threshold_fen: 10_000 }],
    ['asset.expiring', { shop_id: '7', count: 12, expires_at }],
    ['system.alert', { title, message, severity: 'info', roles: ['finance', 'ops'] }],
    ['customer.refund.approved', { customer_id: '1', refund_id: '1002', amount_fen: 3900 }],
  ];
}

/** Publishes a small directory and a few events, once for each database, and waits until they are delivered. */
export async function loadSample(database: Database, locale: Locale, stopping: AbortSignal): Promise<void> {
  const events = sampleEvents(locale);
  const [row] = await database.query(
    `SELECT shobj_description(oid, 'pg_database') AS note FROM pg_database WHERE datname = current_database()`,
  );
  if (row?.note) return;
  await database.query(
    `SELECT belfry_publish('sample-' || n, type, data) FROM unnest($1::text[], $2::text[]) WITH ORDINALITY e (type, data, n)`,
    [events.map(([type]) => type), events.map(([, data]) => JSON.stringify(data))],
  );
  // A crash just before this line repeats the same event ids, which adds no notification.
  await database.query(`COMMENT ON DATABASE belfry IS 'Has the sample events of belfry dev'`);
  const waiting = `SELECT FROM tb_outbox_event WHERE event_id LIKE 'sample-%'`;
  const deadline = performance.now() + DELIVERED_WITHIN_MS;
  while (!stopping.aborted && performance.now() < deadline && (await database.query(waiting)).length > 0)
    await pause(25);
}
