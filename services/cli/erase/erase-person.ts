import { setTimeout as sleep } from 'node:timers/promises';
import { type EntityManager, raw } from '@mikro-orm/postgresql';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Database } from '../../../shared/postgres/client/database.js';
import {
  DirectoryMember,
  DirectoryRecipient,
  DirectoryShop,
  Notification,
  Preference,
  SkippedRecipient,
} from '../../../shared/postgres/entities/index.js';
import type { Operator } from '../operator.js';
import { asRecipient, ERASED_VERSION, kindName, type Person, readMemberships } from '../person.js';

const BATCH_ROWS = 5000;
/** Far longer than a writer that is keeping up takes from looking its recipients up to writing to them. */
const LOOK_UP_TO_WRITE_MS = 1000;
const MAX_WAIT_MS = 60_000;
const POLL_MS = 100;

// A statement takes this lock, or queues for it, before it takes the snapshot that it reads the directory with.
const WRITING_TRANSACTIONS = `
  SELECT DISTINCT virtualtransaction AS transaction, pid FROM pg_locks
  WHERE mode = 'RowExclusiveLock' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND relation = ANY ('{tb_notification,tb_skipped_recipient,tb_directory_member,tb_directory_shop}'::regclass[])`;

/** How many rows of each kind a person has, or had. */
export interface PersonalRows {
  notifications: number;
  preferences: number;
  /** Roles, shops and groups, including the groups that they have left. */
  memberships: number;
  /** Records of events that skipped them. */
  skipped: number;
}

/** Counts what `erasePerson` would delete. */
export async function countRows(em: EntityManager, person: Person): Promise<PersonalRows> {
  return {
    notifications: await em.count(Notification, asRecipient(person)),
    preferences: await em.count(Preference, asRecipient(person)),
    memberships: await em.count(DirectoryMember, person),
    skipped: await em.count(SkippedRecipient, asRecipient(person)),
  };
}

/** Replaces the person's snapshot with one that says "deleted", and that no event can replace. */
async function writeMarker(em: EntityManager, person: Person): Promise<void> {
  const noDetails = { roles: [], locale: null, time_zone: null, published_at: null, published_seq: null };
  await em
    .qb(DirectoryRecipient)
    .insert({
      ...person,
      version: ERASED_VERSION,
      enabled: false,
      deleted: true,
      ...noDetails,
      updated_at: raw('now()'),
    })
    .onConflict(['kind', 'id'])
    .merge()
    .execute();
}

/** Waits for the writes that are running now. It takes no lock, so it holds nobody up. */
async function waitForRunningWrites(database: Database): Promise<void> {
  const readWriting = (): Promise<{ transaction: string; pid: number }[]> => database.query(WRITING_TRANSACTIONS);
  const giveUpAt = performance.now() + MAX_WAIT_MS;
  let running = await readWriting();
  while (running.length > 0) {
    if (performance.now() > giveUpAt) {
      throw new UsageError(
        `New notifications are stopped, but nothing else is erased yet: a write that began earlier is still running ` +
          `(PostgreSQL process ${running[0]?.pid}). Run this again when it has ended.`,
      );
    }
    await sleep(POLL_MS);
    const current = new Set((await readWriting()).map((write) => write.transaction));
    running = running.filter((write) => current.has(write.transaction));
  }
}

// Each of these deletes one batch, and returns how many rows it found.

async function deleteNotifications(em: EntityManager, person: Person): Promise<number> {
  // In the order of the recipient's index, so that the limit never tempts PostgreSQL to scan the table.
  const orderBy = { category: 'asc' } as const;
  const rows = await em.find(Notification, asRecipient(person), { fields: ['id'], orderBy, limit: BATCH_ROWS });
  await em.nativeDelete(Notification, { ...asRecipient(person), id: rows.map((row) => row.id) });
  return rows.length;
}

async function deleteSkipped(em: EntityManager, person: Person): Promise<number> {
  const rows = await em.find(SkippedRecipient, asRecipient(person), {
    orderBy: { event_id: 'asc' },
    limit: BATCH_ROWS,
  });
  await em.nativeDelete(SkippedRecipient, { ...asRecipient(person), event_id: rows.map((row) => row.event_id) });
  return rows.length;
}

/** The shops stay, without this account. Their triggers delete the memberships. */
async function removeFromShops(em: EntityManager, person: Person): Promise<number> {
  const { names: id } = await readMemberships(em, person, 'shop', BATCH_ROWS);
  const asPrimary = await em.nativeUpdate(
    DirectoryShop,
    { id, primary_account_id: person.id },
    { primary_account_id: null },
  );
  return (
    asPrimary + (await em.nativeUpdate(DirectoryShop, { id, salesperson_id: person.id }, { salesperson_id: null }))
  );
}

async function deleteMemberships(em: EntityManager, person: Person): Promise<number> {
  const rows = await em.find(DirectoryMember, person, { fields: ['group_key'], limit: BATCH_ROWS });
  await em.nativeDelete(DirectoryMember, { ...person, group_key: rows.map((row) => row.group_key) });
  return rows.length;
}

/** Erases a person, and returns what they had. It is safe to run again, also after it was interrupted. */
export async function erasePerson(operator: Operator, person: Person): Promise<PersonalRows> {
  const database = await operator.database();
  const rows = await database.read((em) => countRows(em, person));
  await database.transaction(async (em) => {
    await writeMarker(em, person);
    await operator.audit(em, 'erase', [{ detail: { [kindName(person.kind)]: person.id, ...rows } }]);
  });
  // A writer may be writing to the person now, and may have looked them up for its next batch too.
  await waitForRunningWrites(database);
  await sleep(LOOK_UP_TO_WRITE_MS);
  await waitForRunningWrites(database);

  for (const deleteBatch of [deleteNotifications, deleteSkipped, removeFromShops, deleteMemberships]) {
    let found: number;
    do found = await database.transaction((em) => deleteBatch(em, person));
    while (found > 0);
  }
  await database.transaction((em) => em.nativeDelete(Preference, asRecipient(person)));
  return rows;
}
