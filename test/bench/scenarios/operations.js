import assert from 'node:assert/strict';
import { createChannel } from '../../../dist/shared/channel/index.js';
import { throughOutbox } from '../drain/contenders.js';
import { oneRole, refund } from '../drain/workloads.js';
import { runCli, startBelfry } from '../lab/processes.js';
import { each, figure } from '../lab/report.js';
import { timed } from '../lab/usage.js';
import { HEAVY, seeded } from '../read/seed.js';
import { timeBacklog } from './audiences.js';

const SERVICES = ['outbox-relay', 'notification-writer'];

const timeCommand = (args, env) => timed(() => runCli(args, env));

export async function erasure(lab, table) {
  const template = await seeded(lab);
  const ways = {
    'belfry erase': (account, { env }) => timeCommand(['erase', '--account', account, '--yes'], env),
    'an event': (account_id, { database }) =>
      timeBacklog(database, throughOutbox(database), 1, () => ({
        event_id: `erase-${account_id}`,
        type: 'directory.account.erased',
        data: { account_id },
      })),
  };
  for (const [way, erase] of Object.entries(ways)) {
    const runs = await lab.repeat(async () => {
      const database = await lab.database(template);
      const { env } = await startBelfry(lab, database, SERVICES);
      const times = {};
      for (const account of ['1', HEAVY]) {
        const own = "SELECT count(*)::int FROM tb_notification WHERE recipient_kind = 'account' AND recipient_id = $1";
        const rows = await database.value(own, [account]);
        times[`${way}, ${figure(rows)} rows`] = await erase(account, { env, database });
        assert.equal(await database.value(own, [account]), 0);
      }
      return times;
    });
    table.rows(runs, 'ms');
  }
  table.note(`Among ${figure(lab.size.rows)} notifications. A command's time includes starting it.`);
}

async function timeHolds(lab, events) {
  const database = await lab.database();
  const { env } = await startBelfry(lab, database, SERVICES);
  const outcomes = (outcome) =>
    database.value('SELECT count(*)::int FROM tb_event_outcome WHERE outcome = $1', [outcome]);
  let published = 0;
  const publish = (event) => timeBacklog(database, throughOutbox(database), events, () => event(published++));
  const ofType = ['--type', 'refund.approved'];

  const times = { hold: await timeCommand(['hold', ...ofType], env) };
  times['holding the events'] = await publish(refund);
  assert.equal(await outcomes('waiting'), events);
  times['status --wait, with all of them held'] = await timeCommand(['status', '--wait'], env);
  times.release = await timeCommand(['release', ...ofType], env);
  times['status --wait, until they are written'] = await timeCommand(['status', '--wait'], env);
  assert.equal(await outcomes('delivered'), events);

  await runCli(['hold', ...ofType], env);
  await publish(refund);
  times['release --discard'] = await timeCommand(['release', ...ofType, '--discard'], env);
  await publish(oneRole(0).event);
  assert.equal(await outcomes('no_recipient'), events);
  times['no-recipient discard'] = await timeCommand(['no-recipient', 'discard', '--all'], env);
  assert.deepEqual([await outcomes('waiting'), await outcomes('no_recipient')], [0, 0]);
  return times;
}

export async function holds(lab, table) {
  for (const events of [100, lab.size.events]) {
    table.rows(await lab.repeat(() => timeHolds(lab, events)), 'ms', `${figure(events)} events: `);
  }
  table.note("A command's time includes starting it.");
}

export async function deliveries(lab, table) {
  const database = await lab.database(await seeded(lab));
  const role = oneRole(lab.size.members);
  await role.prepare(database);
  const channel = createChannel({ databaseUrl: database.url });
  lab.defer(() => channel.close());
  async function rateOf(events, expected) {
    let yielded = 0;
    const ms = await timed(async () => {
      for (const event of events) for await (const _ of channel.deliveries(event)) yielded++;
    });
    assert.equal(yielded, expected);
    return (yielded * 1000) / ms;
  }
  const refunds = Array.from({ length: 2000 }, (_, n) => refund(n));
  await rateOf(refunds, refunds.length);
  const runs = await lab.repeat(async () => ({
    single: await rateOf(refunds, refunds.length),
    role: await rateOf([role.event(0)], role.recipients),
  }));
  table.row('events of one recipient, one after another', each(runs, 'single'), 'deliveries/s');
  table.row(`one event to a role of ${figure(role.recipients)}`, each(runs, 'role'), 'deliveries/s');
}
