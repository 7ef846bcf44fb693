import assert from 'node:assert/strict';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { belfry } from '../drain/contenders.js';
import { drain } from '../drain/drain.js';
import { tickets } from '../drain/workloads.js';
import { until } from '../lab/processes.js';
import { each, figure, median, percentile } from '../lab/report.js';
import { peakMegabytes, timed, watchCpu } from '../lab/usage.js';
import { timeBacklog } from './audiences.js';

const CATALOG = fileURLToPath(new URL('../../support/waiting-catalog.mjs', import.meta.url));
const withWaiting = (lab, database) => belfry(lab, database, { CATALOG });

const event = (type, event_id, data) => ({ event_id, type, data: { ticket_id: 1, ...data } });
const IS_WAITING = "SELECT min(type) IS NOT NULL FROM tb_event_outcome WHERE outcome = 'waiting'";

/**
 * Reminders for one account each, as the writer stores them. Their ids are in no order. Their sizes vary, since with
 * one size either every page or none would have room for a later outcome.
 */
const STORE_REMINDERS = `
  INSERT INTO tb_event_outcome (event_id, digest, type, outcome, attempts, subject, payload, due_at, published_at,
    published_seq, target_type, target_id, tenant, only_recipient, is_reminder)
  SELECT event_id, gen_random_uuid(), 'ticket.reminder', 'waiting', 0, 'belfry.events.ticket.reminder',
    convert_to(json_build_object('event_id', event_id, 'type', 'ticket.reminder', 'data', json_build_object(
      'org_id', n % 500 + 1, 'ticket_id', n, 'to', ARRAY[account], 'agent_name', repeat('A', 3 + abs(hashtext(n::text)) % 40),
      'remind_at', due_at))::text, 'UTF8'),
    due_at, now() - interval '1 day', n, 'ticket', n, n % 500 + 1, 'account ' || account, true
  FROM generate_series(1, $1::int) AS n,
    LATERAL (SELECT 'due-' || left(md5(n::text), 16), n::bigint * 7919 % 100000 + 1, now() + $2::interval)
      AS made (event_id, account, due_at)`;

async function storeReminders(database, count, dueIn) {
  await database.query(STORE_REMINDERS, [count, dueIn]);
  await database.query('VACUUM ANALYZE tb_event_outcome');
}

let liveEvents = 0;

/** The milliseconds from before a live event is published until its row is readable. */
function timeLiveEvent(database) {
  const id = `live-${++liveEvents}`;
  const isWritten = () => database.value('SELECT min(event_id) = $1 FROM tb_notification WHERE event_id >= $1', [id]);
  return timed(async () => {
    await database.query('SELECT belfry_publish($1, $2, $3::text)', [id, 'ticket.plain', '{"ticket_id":1,"to":["a"]}']);
    await until('a live event', isWritten, { seconds: 300, everyMs: 10 });
  });
}

/** A live event may be written before an earlier one has begun to wait. That one is then still in the outbox. */
const HAS_BACKLOG = `
  SELECT (${IS_WAITING}) OR (SELECT event_id FROM tb_outbox_event ORDER BY id LIMIT 1) NOT LIKE 'live-%'`;

/** Sends one live event after another until nothing waits. It gives the slowest one's time, and the seconds in all. */
async function underLiveTraffic(database) {
  const times = [];
  const ms = await timed(async () => {
    do times.push(await timeLiveEvent(database));
    while (await database.value(HAS_BACKLOG));
  });
  return { slowest: percentile(times, 1), seconds: ms / 1000 };
}

export async function reminders(lab, table) {
  const count = 500;
  const runs = await lab.repeat(async () => {
    const database = await lab.database();
    const start = Date.now() + 3000;
    const timeOf = (n) => start + n * 7;
    const reminder = (n) => event('ticket.reminder', `${n}`, { to: ['a'], remind_at: new Date(timeOf(n)) });
    await timeBacklog(database, await withWaiting(lab, database), count, reminder);
    await until('the reminders', async () => !(await database.value(IS_WAITING)));
    const rows = await database.query('SELECT event_id::int AS n, created_at FROM tb_notification');
    const delays = rows.map(({ n, created_at }) => created_at - timeOf(n));
    assert.equal(delays.filter((delay) => delay >= 0).length, count);
    return percentile(delays, 1);
  });
  table.row(`the latest of ${count} reminders, none early`, runs, 'ms', { atMost: 2000 });
}

export async function remindersWaiting(lab, table) {
  const count = lab.size.events * 10;
  const full = await lab.database();
  await storeReminders(full, count, '1 day');
  await full.pool.end();
  const labs = { none: lab, waiting: Object.assign(Object.create(lab), { template: full.name }) };
  const measureEach = (measure) =>
    lab.interleave(Object.fromEntries(Object.entries(labs).map(([name, own]) => [name, () => measure(own)])));

  const drains = await measureEach((own) => drain(own, withWaiting, tickets(lab.size.events, 1, { plain: true })));
  const [none, waiting] = [drains.none, drains.waiting].map((runs) => each(runs, 'rate'));
  table.row('the drain, with none waiting', none, 'events/s');
  table.row(`with ${figure(count)} waiting`, waiting, 'events/s', {
    ratio: median(waiting) / median(none),
    atLeast: 0.95,
  });

  for (const [name, own] of Object.entries(labs)) {
    await lab.within(async () => {
      const { processes } = await withWaiting(own, await own.database());
      // V8 collects the garbage of start-up once, 8 to 27 s later.
      await pause(lab.options.quick ? 3000 : 28_000);
      const cpu = watchCpu({ ...processes, PostgreSQL: lab.postgres });
      const ms = await timed(() => pause(10_000));
      const seconds = Object.values(cpu()).reduce((sum, each) => sum + each);
      table.row(`idle relay, writer and servers: ${name}`, [(seconds * 100_000) / ms], '% of a core');
    });
  }
}

export async function remindersDue(lab, table) {
  const count = lab.size.events * 10;
  const runs = await lab.repeat(async () => {
    const database = await lab.database();
    await storeReminders(database, count, '0 s');
    await database.query("INSERT INTO tb_hold (type, actor) VALUES ('ticket.reminder', 'benchmark')");
    const running = await withWaiting(lab, database);
    await timeLiveEvent(database);
    await lab.admin.query('CHECKPOINT');
    const cpu = watchCpu({ ...running.processes, PostgreSQL: lab.postgres });
    await database.query('DELETE FROM tb_hold');
    const result = await underLiveTraffic(database);
    table.note(`CPU seconds: ${Object.entries(cpu()).map(([name, seconds]) => ` ${name} ${figure(seconds)}`)}`);
    assert.equal(
      await database.value("SELECT count(*)::int FROM tb_notification WHERE type = 'ticket.reminder'"),
      count,
    );
    return { ...result, rate: count / result.seconds, memory: peakMegabytes(running.processes['notification-writer']) };
  });
  table.row(`${figure(count)} reminders that are due at once`, each(runs, 'rate'), 'events/s', { atLeast: 10_000 });
  table.row('the slowest live event meanwhile', each(runs, 'slowest'), 'ms', { atMost: 1000 });
  table.row("the writer's peak memory", each(runs, 'memory'), 'MB', { atMost: 200 });
}

const storeGroups = (groups, members) => `
  INSERT INTO tb_directory_member (group_key, kind, id)
  SELECT 'group:g' || n / ${members}, 'account', n % 600000 FROM generate_series(0, ${groups * members - 1}) AS n;
  ANALYZE tb_directory_member`;

export async function bulks(lab, table) {
  const { events, members } = lab.size;
  const inGroup = (n) => ({ group: `g${n}` });
  const workloads = [
    { count: events / 500, size: 3000, to: inGroup },
    { count: 1, size: members * 10, to: inGroup },
    { count: events * 2, size: 1, to: (n) => ({ ticket_id: n + 1, to: [((n * 7919) % 100_000) + 1] }) },
  ];
  for (const { count, size, to } of workloads) {
    const measure = (type) => async () => {
      const database = await lab.database();
      if (size > 1) await database.query(storeGroups(count, size));
      const running = await withWaiting(lab, database);
      await timeBacklog(database, running, 2000, (n) => event('ticket.plain', `warm-up-${n}`, { to: ['a'] }));
      const session = await database.session();
      await session.query('BEGIN');
      const id = (n) => `bulk-${(Math.imul(n, 0x9e3779b1) >>> 0).toString(16)}`;
      await running.add(
        session,
        Array.from({ length: count }, (_, n) => event(type, id(n), to(n))),
      );
      await session.query('ANALYZE tb_outbox_event; COMMIT');
      const result = await underLiveTraffic(database);
      await until('the outbox to be empty', running.isEmpty);
      assert.equal(
        await database.value('SELECT count(*)::int FROM tb_notification WHERE type = $1', [type]),
        count * size,
      );
      return result;
    };
    const { plain, bulk } = await lab.interleave({ plain: measure('ticket.replied'), bulk: measure('ticket.survey') });
    const [before, slowest] = [each(plain, 'slowest'), each(bulk, 'slowest')];
    const about = `${figure(count)} to ${figure(size)}`;
    const must = size > 1 ? { atMost: 1000 } : { ratio: median(slowest) / median(before), atMost: 0.7 };
    table.row(`a live event behind ${about}`, before, 'ms');
    table.row('the slowest behind them as bulk', slowest, 'ms', must);
    table.row('the bulk, under live traffic', each(bulk, 'seconds'), 's');
  }
}
