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
