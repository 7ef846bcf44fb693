import { type BelfryEvent, publish } from 'belfry/producer';
import pg from 'pg';
import { type Action, type Language, PEOPLE, type Person, type Receipt, type RecordType, SHOP_ID } from './cast.js';
import { inTransaction } from './database.js';

/** What the service's users would have typed. */
const TYPED = {
  'zh-CN': { shop: '南山店', subject: '第三季度物联网卡采购', package: '10 GB 月包', reason: '运营商接口超时' },
  en: {
    shop: 'Harbour Shop',
    subject: 'Third-quarter SIM purchase',
    package: '10 GB monthly',
    reason: 'the carrier timed out',
  },
};

const CHECK_VIOLATION = '23514';

interface Context {
  tx: pg.PoolClient;
  typed: (typeof TYPED)[Language];
  /** `publish` on this transaction. */
  announce(event: BelfryEvent): Promise<void>;
}

async function insertRecord(
  tx: pg.PoolClient,
  type: RecordType,
  fen: number | null,
  readers: Person[],
): Promise<string> {
  const { rows } = await tx.query('INSERT INTO demo.record (type, amount_fen) VALUES ($1, $2) RETURNING id', [
    type,
    fen,
  ]);
  await tx.query('INSERT INTO demo.permission SELECT unnest($1::text[]), $2, $3', [readers, type, rows[0].id]);
  return rows[0].id;
}

async function approveRefund({ tx, announce }: Context, amount_fen: number): Promise<void> {
  const refund_id = await insertRecord(tx, 'refund_detail', amount_fen, ['owner']);
  // An event's id comes from the business fact, so that a retry of the same fact notifies nobody twice.
  await announce({
    event_id: `demo-refund-${refund_id}-approved`,
    type: 'refund.approved',
    data: { refund_id, amount_fen, applicant_id: PEOPLE.owner.id },
  });
  await announce({
    event_id: `demo-refund-${refund_id}-approved-customer`,
    type: 'customer.refund.approved',
    data: { refund_id, amount_fen, customer_id: PEOPLE.customer.id },
  });
}

const WALLET = `type = 'shop_funds_overview' AND id = '${SHOP_ID}'`;

const TRANSACTIONS: Record<Action, (context: Context) => Promise<void>> = {
  refund: (context) => approveRefund(context, 12_800),

  async revoke({ tx, typed, announce }) {
    const approval_id = await insertRecord(tx, 'wecom_approval_detail', 480_000, ['owner', 'finance']);
    await announce({
      event_id: `demo-approval-${approval_id}-revoked`,
      type: 'wecom.approval.revoked',
      data: { approval_id, subject: typed.subject, applicant_id: PEOPLE.owner.id, funds_executed: true },
    });
  },

  async expire({ tx, typed, announce }) {
    const asset_id = await insertRecord(tx, 'card_detail', null, ['owner']);
    const expires_at = new Date(Date.now() + 7 * 86_400_000);
    const card = { package_name: typed.package, asset_type: 'card', asset_id, expires_at } as const;
    const event_id = `demo-card-${asset_id}-expiring`;
    await announce({ event_id, type: 'package.expiring', data: { ...card, shop_id: SHOP_ID } });
    await announce({
      event_id: `${event_id}-customer`,
      type: 'customer.package.expiring',
      data: { ...card, customer_id: PEOPLE.customer.id },
    });
  },

  async spend({ tx, typed, announce }) {
    const { rows } = await tx.query(
      `UPDATE demo.record SET amount_fen = amount_fen * 9 / 10, updated_at = now() WHERE ${WALLET}
       RETURNING amount_fen, nextval('demo.record_id') AS payment_id`,
    );
    await announce({
      event_id: `demo-payment-${rows[0].payment_id}-low-balance`,
      type: 'wallet.low_balance',
      data: { shop_id: SHOP_ID, shop_name: typed.shop, balance_fen: rows[0].amount_fen, threshold_fen: 10_000 },
    });
  },

  async sync({ tx, typed, announce }) {
    const integration_log_id = await insertRecord(tx, 'audit_integration', null, ['operator']);
    await announce({
      event_id: `demo-sync-${integration_log_id}-failed`,
      type: 'card_sync.failed',
      data: { integration_log_id, iccid: `8986000000000000${integration_log_id}`, reason: typed.reason },
    });
  },

  /** The events are published first, and then the wallet's constraint fails the whole transaction. */
  async overdraw(context) {
    const amount = 5_000_000;
    await approveRefund(context, amount);
    await context.tx.query(`UPDATE demo.record SET amount_fen = amount_fen - $1 WHERE ${WALLET}`, [amount]);
  },
};

/** Runs one business transaction, and says how it ended. */
export async function transact(pool: pg.Pool, action: Action, locale: Language): Promise<Receipt> {
  const events: Receipt['events'] = [];
  try {
    await inTransaction(pool, (tx) =>
      TRANSACTIONS[action]({
        tx,
        typed: TYPED[locale],
        async announce(event) {
          await publish(tx, event);
          events.push({ event_id: event.event_id, type: event.type });
        },
      }),
    );
    return { committed: true, events };
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.code === CHECK_VIOLATION) return { committed: false, events };
    throw error;
  }
}
