const ACCOUNTS = 10_000;
const account = (n) => String(((n * 7919) % ACCOUNTS) + 1);

/** Ids arrive in no order, as those of several producers do. The factor is odd, so none repeats. */
const eventId = (n) => `event-${(Math.imul(n, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0')}`;

/** The nth event for one account. */
export function refund(n, more) {
  const data = { refund_id: `R${n}`, amount_fen: 100 + (n % 90_000), applicant_id: account(n), ...more };
  return { event_id: eventId(n), type: 'refund.approved', data };
}

function alert(n, audience) {
  const data = {
    title: `结算批次 ${n} 延迟`,
    message: '渠道对账文件尚未到达，今日结算将顺延，请留意后续通知。',
    ...audience,
  };
  return { event_id: eventId(n), type: 'system.alert', data };
}

export const oneRecipient = (events) => ({ events, recipients: 1, event: (n) => refund(n) });

export const twentyRecipients = (events) => ({
  events,
  recipients: 20,
  event: (n) => alert(n, { account_ids: Array.from({ length: 20 }, (_, place) => account(n * 20 + place)) }),
});

/** Events of tickets-catalog.mjs, for so many accounts each. Unless they are `plain`, they have a tenant and details. */
export const tickets = (events, recipients, { plain }) => ({
  events,
  recipients,
  event(n) {
    const to = Array.from({ length: recipients }, (_, place) => account(n * recipients + place));
    const data = { org_id: (n % 500) + 1, ticket_id: n + 1, to, agent_name: `Agent ${n % 50}` };
    return { event_id: eventId(n), type: plain ? 'ticket.plain' : 'ticket.replied', data };
  },
});

/** Events just under the limit of 256 KiB. */
export function largest(events) {
  const padding = 'x'.repeat(255 * 1024);
  return { events, recipients: 1, chunk: 50, event: (n) => refund(n, { padding }) };
}

export const oneRole = (members) => ({
  events: 1,
  recipients: members,
  event: (n) => alert(n, { roles: ['ops'] }),
  prepare: (database) =>
    database.query(`
      INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles)
      SELECT 'account', n, 1, true, false, CASE n % 2 WHEN 0 THEN '{ops}' ELSE '{finance}' END::text[]
      FROM generate_series(1, ${members * 2}) AS n;
      ANALYZE tb_directory_recipient`),
});

/** Events for the two accounts of a shop. One account in ten has muted them, where the schema knows of muting. */
export const shopsWithMuting = (events) => ({
  events,
  recipients: 2,
  previousDiffers: true,
  event(n) {
    const data = {
      shop_id: ((n * 7919) % (ACCOUNTS / 2)) + 1,
      shop_name: '南山店',
      balance_fen: n,
      threshold_fen: 100_000,
    };
    return { event_id: eventId(n), type: 'wallet.low_balance', data };
  },
  async prepare(database) {
    await database.query(`
      INSERT INTO tb_directory_shop (id, version, primary_account_id, salesperson_id)
      SELECT n, 1, 2 * n - 1, 2 * n FROM generate_series(1, ${ACCOUNTS / 2}) AS n`);
    await muteATenth(database);
  },
});

/** Lets one account in ten mute a type, where the schema knows of muting. */
export async function muteATenth(database) {
  if (await database.value("SELECT to_regclass('tb_preference') IS NOT NULL")) {
    await database.query(`
      INSERT INTO tb_preference SELECT n, 'account', '{wallet.low_balance}' FROM generate_series(1, ${ACCOUNTS}, 10) AS n`);
  }
  await database.query('ANALYZE');
}

const ZONES = Intl.supportedValuesOf('timeZone')
  .filter((_, index) => index % 20 === 0)
  .slice(0, 20);

/** One event to all of these accounts: to a role that they have, or to everyone, in 3 languages and 20 time zones. */
export const allAccounts = (accounts, to) => ({
  events: 1,
  recipients: accounts,
  event(n) {
    const data = { to, at: '2027-03-04T08:00:00Z' };
    return { event_id: eventId(n), type: 'note.open', data };
  },
  async prepare(database) {
    const variant = to.everyone
      ? "('{en,de,zh-CN}'::text[])[n % 3 + 1], ($1::text[])[n % 20 + 1]"
      : 'NULL, ($1::text[])[0]';
    await database.query(
      `INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale, time_zone)
       SELECT 'account', n, 1, true, false, $2, ${variant} FROM generate_series(1, ${accounts}) AS n`,
      [ZONES, to.roles ?? []],
    );
    await database.query('VACUUM ANALYZE');
  },
});
