import { belfry, floor, versions, withTickets } from '../drain/contenders.js';
import { drain, drainAll, TIMED } from '../drain/drain.js';
import { muteATenth, oneRecipient, oneRole, shopsWithMuting, tickets, twentyRecipients } from '../drain/workloads.js';
import { installPeers } from '../lab/programs.js';
import { each, figure, median } from '../lab/report.js';

async function loadPeers() {
  installPeers();
  const modules = await Promise.all(
    ['bullmq', 'graphile-worker', 'pg-boss'].map((name) => import(`../peers/${name}.js`)),
  );
  const [{ bullmq }, { graphileWorker }, { pgBoss }] = modules;
  return { bullmq, graphileWorker, pgBoss };
}

function noteCpu(table, results) {
  for (const [name, runs] of Object.entries(results)) {
    const cpu = each(runs, 'cpu');
    const shares = Object.keys(cpu[0]).map((process) => `${process} ${figure(median(each(cpu, process)))}`);
    table.note(`${name}: ${figure(median(each(runs, 'seconds')))} s; CPU seconds: ${shares.join(', ')}`);
  }
}

function reportRates(table, results, musts) {
  const rates = Object.entries(results).map(([name, runs]) => [name, each(runs, 'rate')]);
  table.contest(Object.fromEntries(rates), 'events/s', musts);
  noteCpu(table, results);
}

/** What more replicas do not relieve: PostgreSQL's CPU and its disk. */
function reportCosts(table, results, { events }) {
  for (const [name, runs] of Object.entries(results)) {
    const microseconds = runs.map(({ cpu }) => (cpu.PostgreSQL * 1e6) / events);
    table.row(`${name}, PostgreSQL's CPU for an event`, microseconds, 'µs');
    if (name === 'Belfry' || name === 'previous')
      table.row(`${name}, disk for an event`, each(runs, 'bytesPerEvent'), 'B');
  }
}

async function contest(lab, table, workload, bestBatches, musts) {
  const contenders = { ...versions(lab), floor };
  const fewerRuns = { 'graphile-worker': lab.options.slowRuns, BullMQ: lab.options.slowRuns };
  table.note(`${figure(workload.events)} events. ${TIMED}`);
  if (lab.options.peers) {
    const { bullmq, graphileWorker, pgBoss } = await loadPeers();
    const batches = lab.options.pgBoss ?? bestBatches;
    Object.assign(contenders, { 'pg-boss': pgBoss(batches), 'graphile-worker': graphileWorker, BullMQ: bullmq });
    table.note(`pg-boss runs as ${batches}: the jobs in a batch, and the batches in progress.`);
  }
  const results = await drainAll(lab, contenders, workload, fewerRuns);
  reportRates(table, results, { ...musts, previous: 0.95 });
  reportCosts(table, results, workload);
}

export function drainOne(lab, table) {
  const musts = { BullMQ: 4, 'graphile-worker': 2.5, 'pg-boss': 1, floor: 0.3 };
  return contest(lab, table, oneRecipient(lab.size.events), '2000x3', musts);
}

export function drainTwenty(lab, table) {
  const musts = { BullMQ: 2, 'pg-boss': 1, floor: 0.8 };
  return contest(lab, table, twentyRecipients(lab.size.events / 10), '1000x2', musts);
}

export async function drainMuted(lab, table) {
  const workloads = {
    '1 recipient': { ...oneRecipient(lab.size.events), prepare: muteATenth },
    '20 recipients': { ...twentyRecipients(lab.size.events / 10), prepare: muteATenth },
    'a shop, of the muted type': shopsWithMuting(lab.size.events / 2),
  };
  for (const [about, workload] of Object.entries(workloads)) {
    const results = await drainAll(lab, versions(lab), workload);
    const ours = median(each(results.Belfry, 'rate'));
    for (const [name, runs] of Object.entries(results)) {
      const rates = each(runs, 'rate');
      table.row(
        `${name}, ${about}`,
        rates,
        'events/s',
        name === 'Belfry' ? {} : { ratio: ours / median(rates), atLeast: 0.9 },
      );
    }
    noteCpu(table, results);
  }
}

export async function drainTenants(lab, table) {
  for (const recipients of [1, 20]) {
    const events = recipients === 1 ? lab.size.events : lab.size.events / 10;
    const results = await lab.interleave({
      plain: () => drain(lab, withTickets, tickets(events, recipients, { plain: true })),
      tenants: () => drain(lab, withTickets, tickets(events, recipients, { plain: false })),
    });
    const [plain, tenants] = [results.plain, results.tenants].map((runs) => each(runs, 'rate'));
    const ratio = median(tenants) / median(plain);
    table.row(`events for ${recipients}`, plain, 'events/s');
    table.row(`events for ${recipients}, with a tenant and details`, tenants, 'events/s', { ratio, atLeast: 0.85 });
    noteCpu(table, results);
  }
}

export async function role(lab, table) {
  const results = await drainAll(lab, { ...versions(lab), floor }, oneRole(lab.size.members));
  const [ours, least] = [results.Belfry, results.floor].map((runs) => each(runs, 'seconds'));
  table.row(`Belfry, ${figure(lab.size.members)} members`, ours, 's', { atMost: 3 });
  table.row('floor', least, 's', { ratio: median(least) / median(ours) });
  if (results.previous) table.row('previous', each(results.previous, 'seconds'), 's');
  noteCpu(table, results);
}

export async function heldVacuum(lab, table) {
  const workload = { ...oneRecipient(lab.size.events), warmUp: oneRecipient(lab.size.events) };
  const prepare = async (database) =>
    (await database.session()).query('BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT pg_current_xact_id()');
  const results = await lab.interleave({
    Belfry: () => drain(lab, belfry, { ...workload, prepare }),
    'Belfry with no long transaction': () => drain(lab, belfry, workload),
  });
  table.note('The second of two equal backlogs is timed, so the rows of the first are dead and cannot be vacuumed.');
  reportRates(table, results);
}

export async function pgBossSettings(lab, table) {
  const { pgBoss } = await loadPeers();
  const trials = [
    [oneRecipient(lab.size.events), ['1000x2', '2000x3', '5000x2', '5000x4']],
    [twentyRecipients(lab.size.events / 10), ['100x4', '250x3', '1000x2']],
  ];
  for (const [workload, settings] of trials) {
    const contenders = Object.fromEntries(settings.map((batches) => [batches, pgBoss(batches)]));
    const results = await drainAll(lab, contenders, workload);
    noteCpu(table, results);
    for (const [batches, runs] of Object.entries(results)) {
      table.row(`${batches}, events for ${workload.recipients}`, each(runs, 'rate'), 'events/s');
    }
  }
}
