import { type BelfryEvent, publish } from 'belfry/producer';
import pg from 'pg';
import {
  type Action,
  type ActionResult,
  type Language,
  PEOPLE,
  type Person,
  type RecordType,
  SHOP_ID,
} from './cast.js';
import { inTransaction } from './database.js';
import { setLanguage } from './directory.js';
import { USER_TEXT, type UserText } from './user-text.js';

const OUTAGE_FAILURES = 60;
const CHECK_VIOLATION = '23514';

/** What a transaction works with. */
interface Context {
  tx: pg.PoolClient;
  userText: UserText;
  /** `publish` on this transaction. */
  publish(event: BelfryEvent): Promise<void>;
}

async function insertRecord(
  tx: pg.PoolClient,
  type: RecordType | 'announcement',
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

async function approveRefund({ tx, publish }: Context, amount_fen: number): Promise<void> {
  const refund_id = await insertRecord(tx, 'refund_detail', amount_fen, ['owner']);
  // An event's id comes from the business fact, so that a retry of the same fact notifies nobody twice.
  await publish({
    event_id: `demo-refund-${refund_id}-approved`,
    type: 'refund.approved',
    data: { refund_id, amount_fen, applicant_id: PEOPLE.owner.id },
  });
  await publish({
    event_id: `demo-refund-${refund_id}-approved-customer`,
    type: 'customer.refund.approved',
    data: { refund_id, amount_fen, customer_id: PEOPLE.customer.id },
  });
}

async function recordFailedSync({ tx, userText, publish }: Context): Promise<void> {
  const integration_log_id = await insertRecord(tx, 'audit_integration', null, ['operator']);
  await publish({
    event_id: `demo-sync-${integration_log_id}-failed`,
    type: 'card_sync.failed',
    data: { integration_log_id, iccid: `8986000000000000${integration_log_id}`, reason: userText.reason },
  });
}

const WALLET = `type = 'shop_funds_overview' AND id = '${SHOP_ID}'`;

/** The business transaction behind each button. None of them names a role or a shop's members. */
const TRANSACTIONS: Record<Action, (context: Context) => Promise<void>> = {
  refund: (context) => approveRefund(context, 12_800),

  async revoke({ tx, userText, publish }) {
    const approval_id = await insertRecord(tx, 'wecom_approval_detail', 480_000, ['owner', 'finance']);
    await publish({
      event_id: `demo-approval-${approval_id}-revoked`,
      type: 'wecom.approval.revoked',
      data: { approval_id, subject: userText.subject, applicant_id: PEOPLE.owner.id, funds_executed: true },
    });
  },

  async expire({ tx, userText, publish }) {
    const asset_id = await insertRecord(tx, 'card_detail', null, ['owner']);
    const expires_at = new Date(Date.now() + 7 * 86_400_000);
    const card = { package_name: userText.package, asset_type: 'card', asset_id, expires_at } as const;
    const event_id = `demo-card-${asset_id}-expiring`;
    await publish({ event_id, type: 'package.expiring', data: { ...card, shop_id: SHOP_ID } });
    await publish({
      event_id: `${event_id}-customer`,
      type: 'customer.package.expiring',
      data: { ...card, customer_id: PEOPLE.customer.id },
    });
  },

  async spend({ tx, userText, publish }) {
    const { rows } = await tx.query(
      `UPDATE demo.record SET amount_fen = least(amount_fen, 10000) * 9 / 10, updated_at = now() WHERE ${WALLET}
       RETURNING amount_fen, nextval('demo.record_id') AS payment_id`,
    );
    await publish({
      event_id: `demo-payment-${rows[0].payment_id}-low-balance`,
      type: 'wallet.low_balance',
      data: { shop_id: SHOP_ID, shop_name: userText.shop, balance_fen: rows[0].amount_fen, threshold_fen: 10_000 },
    });
  },

  sync: recordFailedSync,

  /** The events are published first, and then the wallet's constraint fails the whole transaction. */
  async overdraw(context) {
    const amount = 5_000_000;
    await approveRefund(context, amount);
    await context.tx.query(`UPDATE demo.record SET amount_fen = amount_fen - $1 WHERE ${WALLET}`, [amount]);
  },

  /** The alert comes first, so that a plain list would bury it under the failures. */
  async outage(context) {
    const integration_log_id = await insertRecord(context.tx, 'audit_integration', null, ['operator']);
    await context.publish({
      event_id: `demo-outage-${integration_log_id}`,
      type: 'system.alert',
      data: { ...context.userText.outage, severity: 'critical', integration_log_id },
    });
    for (let card = 0; card < OUTAGE_FAILURES; card++) await recordFailedSync(context);
  },

  async topUp({ tx, publish }) {
    const { rows } = await tx.query(
      `UPDATE demo.record SET amount_fen = 50000, updated_at = now() WHERE ${WALLET}
       RETURNING nextval('demo.record_id') AS top_up_id`,
    );
    await publish({
      event_id: `demo-top-up-${rows[0].top_up_id}`,
      type: 'notification.withdrawn',
      data: { type: 'wallet.low_balance', target_id: SHOP_ID },
    });
  },

  async announce({ tx, userText, publish }) {
    const id = await insertRecord(tx, 'announcement', null, []);
    await publish({ event_id: `demo-announcement-${id}`, type: 'system.announcement', data: userText.announcement });
  },

  async withdraw({ tx, publish }) {
    const { rows } = await tx.query(`DELETE FROM demo.record WHERE type = 'announcement' RETURNING id`);
    for (const { id } of rows) {
      const event_id = `demo-announcement-${id}`;
      await publish({ event_id: `${event_id}-withdrawn`, type: 'notification.withdrawn', data: { event_id } });
    }
  },
};

/** Runs one business transaction, and says how it ended. */
export async function runAction(pool: pg.Pool, action: Action, language: Language): Promise<ActionResult> {
  const events: ActionResult['events'] = [];
  try {
    await inTransaction(pool, async (tx) => {
      // Another tab may have chosen the other language since this page set its own.
      await setLanguage(tx, language);
      async function publishAndRecord(event: BelfryEvent): Promise<void> {
        await publish(tx, event);
        events.push({ event_id: event.event_id, type: event.type });
      }
      await TRANSACTIONS[action]({ tx, userText: USER_TEXT[language], publish: publishAndRecord });
    });
    return { committed: true, events };
  } catch (error) {
    if (error instanceof pg.DatabaseError && error.code === CHECK_VIOLATION) return { committed: false, events };
    throw error;
  }
}
