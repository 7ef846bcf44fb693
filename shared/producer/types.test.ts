import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ROOT, tempFolder } from '../../test/support/run.js';

const TEAM = `
import { builtIn, defineCatalog, entry, field, z } from 'belfry/catalog';
import { answerAccess, type BelfryEvent, createProducer, publish, publishAll, publishDirect, type Transaction } from 'belfry/producer';
declare const tx: Transaction;
const team = createProducer({ catalog: defineCatalog({
  targetTypes: ['invoice_detail'],
  entries: {
    'invoice.paid': entry({
      category: 'approval', severity: 'info', label: { en: 'Paid' },
      data: { invoice_id: field.targetId(), paid_at: field.time(), tags: z.array(z.string()).optional() },
      recipients: () => ({ roles: ['finance'] }),
      text: { en: (data, { date }) => ({ title: data.invoice_id.trim(), body: date(data.paid_at) }) },
    }),
    'refund.approved': entry({ ...builtIn['refund.approved'], data: { ...builtIn['refund.approved'].data, bank: field.text() } }),
  },
}) });
const refund = { refund_id: 1n, amount_fen: 1, applicant_id: '7' };
`;

const LIBRARIES = `
import type { EntityManager as Core } from '@mikro-orm/core';
import type { EntityManager } from '@mikro-orm/postgresql';
import { jetstream } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { NodePgDatabase } from 'drizzle-orm/node-postgres';
import type { PostgresJsDatabase } from 'drizzle-orm/postgres-js';
import type { Kysely } from 'kysely';
import type pg from 'pg';
import type { Sql } from 'postgres';
import { recordingTransaction } from 'belfry/producer';
declare const [drizzle, drizzleJs, kysely, sql]: [NodePgDatabase, PostgresJsDatabase, Kysely<{ refund: { id: number } }>, Sql];
declare const [client, pool, em, core, nats]: [pg.PoolClient, pg.Pool, EntityManager, Core, NatsConnection];
declare const event: BelfryEvent;
`;

/** Type-checks lines in a project that has Belfry installed, and returns those with an error. */
function refusedLines(head, lines, options) {
  const cwd = tempFolder();
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/belfry'));
  for (const scope of ['@types', '@mikro-orm', '@nats-io', 'drizzle-orm', 'kysely', 'postgres']) {
    symlinkSync(join(ROOT, 'node_modules', scope), join(cwd, 'node_modules', scope));
  }
  writeFileSync(join(cwd, 'app.mts'), head + lines.join('\n'));
  const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--pretty', 'false', '--listFiles', ...options];
  const { stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), [...flags, 'app.mts'], { cwd, encoding: 'utf8' });
  const first = head.split('\n').length;
  const errors = [...stdout.matchAll(/^(\S+)\((\d+),\d+\): error.*/gm)];
  return { stdout, refused: [...new Set(errors.map(([all, , line]) => lines[Number(line) - first] ?? all))] };
}

it('types events from the catalog, with no types but those of zod', () => {
  const good = [
    `publish(tx, { event_id: 'e', type: 'refund.approved', data: { ...refund, reason: null } });`,
    `publishAll(tx, [{ event_id: 'e', type: 'directory.customer.changed', data: { customer_id: 1, version: 1, enabled: 1 } }]);`,
    `team.publish(tx, { event_id: 'e', type: 'invoice.paid', data: { invoice_id: 1, paid_at: new Date() } });`,
    `team.publish(tx, { event_id: 'e', type: 'refund.approved', data: { ...refund, bank: 'B' } });`,
    `team.publish(tx, { event_id: 'e', type: 'refund.rejected', data: refund });`,
  ];
  const bad = [
    `publish(tx, { event_id: 'e', type: 'refund.approved', data: { ...refund, raeson: 'R' } });`,
    `publish(tx, { event_id: 'e', type: 'refund.approved', data: { ...refund, amount_fen: '1' } });`,
    `publish(tx, { event_id: 'e', type: 'refund.approved', data: { refund_id: 1, amount_fen: 1 } });`,
    `publish(tx, { event_id: 'e', type: 'invoice.paid', data: { invoice_id: 1, paid_at: new Date() } });`,
    `team.publish(tx, { event_id: 'e', type: 'invoice.paid', data: { invoice_id: 1, paid_at: new Date(), tag: [] } });`,
    `team.publish(tx, { event_id: 'e', type: 'refund.approved', data: refund });`,
    `entry({ ...builtIn['refund.approved'], recipients: (data) => ({ accounts: [data.aplicant_id] }) });`,
  ];
  const { refused, stdout } = refusedLines(TEAM, [...good, ...bad], []);
  expect(refused).toEqual(bad);
  expect(stdout).not.toMatch(/@types\/|@mikro-orm|@nats-io|node_modules\/(drizzle-orm|kysely|postgres)/);
});

it('types withdrawals, memberships and a catalog with nothing built in', () => {
  const head = `${TEAM}
const own = createProducer({ catalog: defineCatalog({
  builtIn: false,
  categories: { task: { label: { en: 'Tasks' }, keptDays: 30 } },
  targetTypes: ['task_detail'],
  entries: {
    'task.done': entry({
      category: 'task', severity: 'info', label: { en: 'Done' }, data: { task_id: field.targetId() },
      recipients: (data) => ({ groups: [data.task_id] }),
      text: { en: () => ({ title: 'Done', body: 'Done' }) },
    }),
  },
}) });
declare const nats: Parameters<typeof answerAccess>[0];
const member = { group: 'g', version: 1, member: true };
`;
  const own = (type, data) => `own.publish(tx, { event_id: 'e', type: '${type}', data: ${data} });`;
  const good = [
    own('task.done', '{ task_id: 1 }'),
    own('notification.withdrawn', `{ event_id: 'e' }`),
    own('notification.withdrawn', `{ type: 'task.done', target_id: 1 }`),
    own('notification.resolved', `{ target_type: 'task_detail', target_id: 1, all_tenants: true, account_id: 1 }`),
    own('notification.withdrawn', '{ tenant: 7, customer_id: 1 }'),
    own('directory.tenant.erased', '{ tenant: 7 }'),
    own('directory.member.changed', '{ ...member, account_id: 1 }'),
    own('directory.member.changed', '{ ...member, customer_id: 1, account_id: null }'),
    `own.answerAccess(nats, 'task_detail', () => true);`,
    `publish(tx, { event_id: 'e', type: 'notification.withdrawn', data: { type: 'refund.approved', target_id: 1 } });`,
  ];
  const bad = [
    own('refund.approved', 'refund'),
    own('notification.withdrawn', '{}'),
    own('notification.withdrawn', `{ type: 'task.done' }`),
    own('notification.withdrawn', `{ type: 'refund.approved', target_id: 1 }`),
    own('notification.withdrawn', `{ event_id: 'e', type: 'task.done', target_id: 1 }`),
    own('notification.withdrawn', `{ event_id: 'e', account_id: null }`),
    own('notification.withdrawn', '{ tenant: 7 }'),
    own('notification.resolved', `{ target_type: 'refund_detail', target_id: 1 }`),
    own('notification.resolved', `{ event_id: 'e', tenant: 7, all_tenants: true }`),
    own('directory.member.changed', 'member'),
    own('directory.member.changed', '{ ...member, account_id: 1, customer_id: 1 }'),
    own('directory.member.changed', `{ group: 'g', version: 1, account_id: 1 }`),
    `own.answerAccess(nats, 'refund_detail', () => true);`,
  ];
  expect(refusedLines(head, [...good, ...bad], []).refused).toEqual(bad);
});

it("fits the libraries' own types, but not a pool or a plain connection", () => {
  const good = [
    '[client, em, core].map((each) => publish(each, event));',
    'drizzle.transaction((tx) => publish(tx, event));',
    'drizzleJs.transaction((tx) => publishAll(tx, [event]));',
    'kysely.transaction().execute((tx) => publish(tx, event));',
    'kysely.startTransaction().execute().then((tx) => publish(tx, event));',
    'sql.begin((tx) => publish(tx, event));',
    'publish(recordingTransaction(), event);',
    'publishDirect(jetstream(nats), event);',
    `answerAccess(nats, 'refund_detail', async (request) => request.target_id === '1').drain();`,
    `team.answerAccess(nats, 'invoice_detail', () => true);`,
  ];
  const bad = [
    'publish(pool, event);',
    'publish(drizzle, event);',
    'publish(kysely, event);',
    'publish(sql, event);',
    'publishDirect(nats, event);',
    `team.answerAccess(nats, 'invoice', () => true);`,
  ];
  expect(refusedLines(TEAM + LIBRARIES, [...good, ...bad], ['--skipLibCheck']).refused).toEqual(bad);
});
