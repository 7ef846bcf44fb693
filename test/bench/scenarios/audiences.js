import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { belfry } from '../drain/contenders.js';
import { drain } from '../drain/drain.js';
import { allAccounts } from '../drain/workloads.js';
import { until } from '../lab/processes.js';
import { each, figure, median } from '../lab/report.js';
import { timed } from '../lab/usage.js';

const CATALOG = fileURLToPath(new URL('../../support/notes-catalog.mjs', import.meta.url));
const withNotes = (lab, database) => belfry(lab, database, { CATALOG, LOCALE: 'en' });

/** Commits events in one transaction, and gives the milliseconds from then until the outbox is empty. */
export async function timeBacklog(database, running, count, event) {
  const session = await database.session();
  await session.query('BEGIN');
  await running.add(
    session,
    Array.from({ length: count }, (_, n) => event(n)),
  );
  return timed(async () => {
    await session.query('COMMIT');
    await until('the outbox to be empty', running.isEmpty, { seconds: 300 });
  });
}

export async function everyone(lab, table) {
  const accounts = lab.size.members * 10;
  const results = await lab.interleave({
    everyone: () => drain(lab, withNotes, allAccounts(accounts, { everyone: 'accounts' })),
    role: () => drain(lab, withNotes, allAccounts(accounts, { roles: ['all'] })),
  });
  const [toEveryone, toRole] = [results.everyone, results.role].map((runs) => each(runs, 'seconds'));
  table.row(`a role of ${figure(accounts)}, in one language`, toRole, 's');
  table.row('everyone, in 3 languages and 20 zones', toEveryone, 's', {
    ratio: median(toEveryone) / median(toRole),
    atMost: 1.3,
  });
  table.row("the writer's peak memory", each(each(results.everyone, 'memory'), 'notification-writer'), 'MB', {
    atMost: 200,
  });
}

const change = (n, what, data) => ({
  event_id: `change-${n}`,
  type: `directory.${what}.changed`,
  data: { version: 1, ...data },
});

export async function memberships(lab, table) {
  const { events } = lab.size;
  const workloads = {
    'account snapshots': (n) => change(n, 'account', { account_id: n + 1, enabled: true, roles: [`role-${n % 20}`] }),
    memberships: (n) => change(n, 'member', { account_id: n + 1, group: `project:${n % 5000}`, member: true }),
    'memberships of people who are in 5,000 groups each': (n) =>
      change(n, 'member', { account_id: Math.floor(n / 5000) + 1, group: `project:${n % 5000}`, member: true }),
  };
  const measure = (event) => async () => {
    const database = await lab.database();
    const ms = await timeBacklog(database, await belfry(lab, database), events, event);
    assert.equal(await database.value('SELECT count(*)::int FROM tb_directory_member'), events);
    return (events * 1000) / ms;
  };
  const results = await lab.interleave(
    Object.fromEntries(Object.entries(workloads).map(([name, event]) => [name, measure(event)])),
  );
  const snapshots = median(results['account snapshots']);
  for (const [name, rates] of Object.entries(results))
    table.row(name, rates, 'events/s', { ratio: median(rates) / snapshots, atLeast: 1 });
  table.note(`${figure(events)} events, from their commit until the outbox is empty.`);
}

const toNote = (n, to, more) => ({ event_id: `note-${n}`, type: 'note.open', data: { to, ...more } });

export async function alternating(lab, table) {
  const pairs = 3000;
  const snapshot = (n) => change(n, 'account', { account_id: `user-${n}`, enabled: true, roles: ['member'] });
  const toRole = (n) => toNote(n, { roles: ['admin'] });
  const orders = {
    apart: (n) => (n < pairs ? snapshot(n) : toRole(n - pairs)),
    alternating: (n) => (n % 2 === 0 ? snapshot(n / 2) : toRole((n - 1) / 2)),
  };
  const measure = (version, event) => async () => {
    const database = await version.database();
    const running = await withNotes(version, database);
    const admin = (n) => change(`admin-${n}`, 'account', { account_id: `admin-${n}`, enabled: true, roles: ['admin'] });
    await timeBacklog(database, running, 5, admin);
    await timeBacklog(database, running, 2000, (n) => toRole(`warm-up-${n}`));
    const ms = await timeBacklog(database, running, 2 * pairs, event);
    assert.equal(await database.value('SELECT count(*)::int FROM tb_notification'), 5 * (2000 + pairs));
    return ms;
  };
  for (const [name, version] of Object.entries(lab.versions)) {
    const { apart, together } = await lab.interleave({
      apart: measure(version, orders.apart),
      together: measure(version, orders.alternating),
    });
    table.row(`${name}, apart`, apart, 'ms');
    table.row(`${name}, alternating`, together, 'ms', { ratio: median(together) / median(apart), atMost: 2 });
  }
  table.note(`${figure(pairs)} account snapshots, and as many events to a role of 5, in one transaction.`);
}

const LANGUAGES = 'en de en-GB de-AT en-AU de-CH en-IN fr ja es'.split(' ');

/** Comments to one group, whose members each have another pair of a language and a time zone. */
const toWorld = (events, members) => ({
  events,
  recipients: members,
  event: (n) => toNote(n, { groups: ['world'] }, { at: new Date(n * 1e9).toISOString() }),
  prepare: (database) =>
    database.query(
      `WITH person AS (
         INSERT INTO tb_directory_recipient (kind, id, version, enabled, deleted, roles, locale, time_zone)
         SELECT 'account', locale || zone, 1, true, false, '{}', locale, zone
         FROM unnest($1::text[]) AS locale, unnest($2::text[]) AS zone RETURNING id
       ) INSERT INTO tb_directory_member (group_key, kind, id) SELECT 'group:world', 'account', id FROM person`,
      [LANGUAGES, Intl.supportedValuesOf('timeZone').slice(0, members / LANGUAGES.length)],
    ),
});

export async function variants(lab, table) {
  const comments = Math.ceil(lab.size.events / 100);
  for (const members of [1000, 4000]) {
    const runs = await lab.repeat(() => drain(lab, withNotes, toWorld(comments, members)));
    table.row(`${figure(comments)} comments to ${figure(members)} languages and zones`, each(runs, 'seconds'), 's');
    table.row("the writer's peak memory", each(each(runs, 'memory'), 'notification-writer'), 'MB', { atMost: 200 });
  }
}
