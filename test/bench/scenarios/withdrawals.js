import assert from 'node:assert/strict';
import { belfry } from '../drain/contenders.js';
import { oneRole } from '../drain/workloads.js';
import { figure } from '../lab/report.js';
import { seeded } from '../read/seed.js';
import { timeBacklog } from './audiences.js';

const TARGETS = 1000;
const withdrawal = (event_id, data) => ({ event_id, type: 'notification.withdrawn', data });
const SCANS = "SELECT seq_scan::int FROM pg_stat_user_tables WHERE relname = 'tb_notification'";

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
    await time(1, () => announcement);
    await time(TARGETS + 1, (n) => ({ event_id: `refund-${run}-${n}`, type: 'refund.approved', data: refund(n) }));
    return [
      await time(1, () => withdrawal(`event-${run}`, { event_id: announcement.event_id })),
      await time(1, () => byTarget(TARGETS)),
      await time(TARGETS, byTarget),
    ];
  });
  assert.equal(await hiddenRows(), run * (lab.size.members + TARGETS + 1));
  const column = (index) => runs.map((times) => times[index]);
  table.row(`an event of ${figure(lab.size.members)} rows`, column(0), 'ms', { atMost: 2000 });
  table.row('one target', column(1), 'ms');
  table.row(`${figure(TARGETS)} targets in one transaction`, column(2), 'ms');
  // A backend reports its scans when it ends.
  await running.processes['notification-writer'].end('SIGTERM');
  assert.equal(await database.value(SCANS), scansBefore, 'tb_notification was scanned');
  table.note(
    `Among ${figure(lab.size.rows)} rows, from the commit until the outbox is empty. The table was never scanned.`,
  );
}
