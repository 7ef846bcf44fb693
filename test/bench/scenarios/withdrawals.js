import assert from 'node:assert/strict';
import { belfry, withTickets } from '../drain/contenders.js';
import { oneRole } from '../drain/workloads.js';
import { each, figure } from '../lab/report.js';
import { seeded } from '../read/seed.js';
import { timeBacklog } from './audiences.js';

const TARGETS = 1000;
const EARLY = 6000;
const withdrawal = (event_id, data) => ({ event_id, type: 'notification.withdrawn', data });
const SCANS = "SELECT seq_scan::int FROM pg_stat_user_tables WHERE relname = 'tb_notification'";

const TENANT_ROWS = 100_000;
const REPEATS = 500;

// Every tenth row that is written is the large tenant's, so its rows share their pages with those of 499 others.
const insertTenants = (run, rows) => `
  INSERT INTO tb_notification (event_id, recipient_kind, recipient_id, category, type, severity, title, body, ref_type,
    ref_id, tenant, details, created_at)
  SELECT 'ticket-${run}-' || n / 40 || '-' || n % 10, 'account', 'agent-' || n / 10 % 200, 'system', 'ticket.replied', 'info',
    'Ticket', 'Somebody has replied.', 'ticket', n / 40 % 1000 + 1, CASE WHEN n % 10 = 0 THEN 'large-${run}' ELSE 'org-' || n % 499 END,
    '{"agent_name": "Agent"}', now() - interval '1 hour'
  FROM generate_series(0, ${rows * 10 - 1}) AS n`;

export async function selectors(lab, table) {
  const database = await lab.database(await seeded(lab));
  const members = lab.size.members / 5;
  const tenantRows = Math.min(TENANT_ROWS, lab.size.rows / 20);
  await oneRole(members).prepare(database);
  const running = await withTickets(lab, database);
  const time = (count, event) => timeBacklog(database, running, count, event);
  const changed = "SELECT sum(coalesce(detail -> 'rows', detail -> 'notifications')::int)::int FROM tb_audit_event";
  const scansBefore = await database.value(SCANS);

  let run = 0;
  const runs = await lab.repeat(async () => {
    const [tenant, page] = [`large-${++run}`, `log-${run}`];
    await database.query(insertTenants(run, tenantRows));
    await database.query('VACUUM ANALYZE tb_notification');
    await lab.admin.query('CHECKPOINT');
    const data = { title: 'Late', message: 'It is late.', roles: ['ops'], integration_log_id: page };
    await time(1, () => ({ event_id: page, type: 'system.alert', data }));

    const times = {};
    let serial = 0;
    async function measure(name, rows, type, dataOf, events = 1) {
      const before = await database.value(changed);
      times[name] = await time(events, (n) => ({ event_id: `select-${run}-${++serial}`, type, data: dataOf(n) }));
      assert.equal((await database.value(changed)) - before, rows, name);
    }
    const ofPage = { type: 'system.alert', target_id: page };
    const ofTicket = { target_type: 'ticket', target_id: 1, tenant };
    const ticketRows = await database.value(
      `SELECT count(*)::int FROM tb_notification WHERE tenant = '${tenant}' AND ref_id = '1'`,
    );
    const [withdrawn, resolved] = ['notification.withdrawn', 'notification.resolved'];
    const target = `one target of ${figure(members)} rows`;
    const ofMember = (n) => ({ ...ofPage, account_id: 2 * (n + 1) });
    await measure(`${REPEATS} resolutions of ${target}, each for one person`, REPEATS, resolved, ofMember, REPEATS);
    await measure(`${REPEATS} withdrawals of ${target}`, members, withdrawn, () => ofPage, REPEATS);
    await measure("resolving a tenant's target", ticketRows, resolved, () => ofTicket);
    await measure('a person leaves a tenant', tenantRows / 200, withdrawn, () => ({ tenant, account_id: 'agent-7' }));
    await measure(`erasing a tenant of ${figure(tenantRows)} rows`, tenantRows, 'directory.tenant.erased', () => ({
      tenant,
    }));
    return times;
  });
  for (const name of Object.keys(runs[0])) table.row(name, each(runs, name), 'ms', { atMost: 1000 });
  await running.processes['notification-writer'].end('SIGTERM');
  assert.equal(await database.value(SCANS), scansBefore, 'tb_notification was scanned');
  table.note(
    `Among over ${figure(lab.size.rows)} rows, from the commit until the outbox is empty. No other event waits for longer. ` +
      'The table was never scanned.',
  );
}

export async function withdrawals(lab, table) {
  const database = await lab.database(await seeded(lab));
  const role = oneRole(lab.size.members);
  await role.prepare(database);
  const running = await belfry(lab, database);
  const time = (count, event) => timeBacklog(database, running, count, event);
  const hiddenRows = async () =>
    Number(await database.value("SELECT sum((detail ->> 'rows')::int) FROM tb_audit_event WHERE action ~ 'withdrawn'"));
  const scansBefore = await database.value(SCANS);

  let run = 0;
  const runs = await lab.repeat(async () => {
    const announcement = role.event(++run);
    const refund = (n) => ({ refund_id: `W${run}-${n}`, amount_fen: 1, applicant_id: n + 1 });
    const byTarget = (n) => withdrawal(`target-${run}-${n}`, { type: 'refund.approved', target_id: `W${run}-${n}` });
    const late = (n) => ({ event_id: `late-${run}-${n}`, type: 'refund.approved', data: refund(TARGETS + 1 + n) });
    await time(1, () => announcement);
    await time(TARGETS + 1, (n) => ({ event_id: `refund-${run}-${n}`, type: 'refund.approved', data: refund(n) }));
    return [
      await time(1, () => withdrawal(`event-${run}`, { event_id: announcement.event_id })),
      await time(1, () => byTarget(TARGETS)),
      await time(TARGETS, byTarget),
      await time(EARLY, (n) => withdrawal(`early-${run}-${n}`, { event_id: late(n).event_id })),
      await time(EARLY, late),
    ];
  });
  assert.equal(await hiddenRows(), run * (lab.size.members + TARGETS + 1));
  const column = (index) => runs.map((times) => times[index]);
  table.row(`an event of ${figure(lab.size.members)} rows`, column(0), 'ms', { atMost: 2000 });
  table.row('one target', column(1), 'ms');
  table.row(`${figure(TARGETS)} targets in one transaction`, column(2), 'ms');
  table.row(`${figure(EARLY)} events that have not arrived`, column(3), 'ms');
  table.row('those events, when they arrive', column(4), 'ms');
  // A backend reports its scans when it ends.
  await running.processes['notification-writer'].end('SIGTERM');
  assert.equal(await database.value(SCANS), scansBefore, 'tb_notification was scanned');
  table.note(
    `Among ${figure(lab.size.rows)} rows, from the commit until the outbox is empty. The table was never scanned.`,
  );
}
