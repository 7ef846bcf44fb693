import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { publishAll } from '../../../dist/shared/producer/index.js';
import { startBelfry } from '../lab/processes.js';
import { renderStatements } from './write.js';

/** How a contender that begins with the outbox is filled, and found empty. */
export const throughOutbox = (database) => ({
  table: 'tb_outbox_event',
  add: (session, events) => publishAll(session, events),
  isEmpty: () => database.value('SELECT max(id) IS NULL FROM tb_outbox_event'),
});

/** The shipped relay and writer. */
export async function belfry(lab, database, settings) {
  const { nats, services } = await startBelfry(lab, database, ['outbox-relay', 'notification-writer'], settings);
  return { ...throughOutbox(database), processes: { ...services, NATS: nats } };
}

const TICKETS = fileURLToPath(new URL('../../support/tickets-catalog.mjs', import.meta.url));

/** The same, with a catalog that has tenants. */
export const withTickets = (lab, database) => belfry(lab, database, { CATALOG: TICKETS });

/** Belfry as a contender, and with `--baseline` its previous version too. */
export const versions = (lab) => Object.fromEntries(Object.keys(lab.versions).map((name) => [name, belfry]));

/** The write statement alone: batches that were rendered beforehand, sent on one connection for each core. */
export function floor(_lab, database) {
  const statements = [];
  const send = async () => {
    const session = await database.session();
    // As Belfry does for each of its statements.
    await session.query('SET jit = off');
    while (statements.length > 0) await session.query(statements.shift());
  };
  return {
    processes: {},
    add: async (_session, events) => statements.push(...(await renderStatements(database, events))),
    begin: () => Promise.all(Array.from({ length: availableParallelism() }, send)),
    isEmpty: () => true,
  };
}
