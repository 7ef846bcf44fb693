// Every use of the writer's internals: the reading, rendering and write that the peers and the floor share with Belfry.
import { Registry } from 'prom-client';
import { address, intoStatements } from '../../../dist/services/notification-writer/addressing.js';
import { WriterMetrics } from '../../../dist/services/notification-writer/metrics.js';
import { lookUpDirectory } from '../../../dist/services/notification-writer/sql/look-up-directory.js';
import { writeNotifications } from '../../../dist/services/notification-writer/sql/write-notifications.js';
import { Writer } from '../../../dist/services/notification-writer/writer.js';
import { readMessage } from '../../../dist/shared/bus/message.js';
import { loadCatalog } from '../../../dist/shared/catalog/load.js';
import { createRenderer } from '../../../dist/shared/catalog/render.js';
import { EVENT_SUBJECT_PREFIX } from '../../../dist/shared/contract/constants.js';
import { Database } from '../../../dist/shared/database/database.js';
import { createLogger } from '../../../dist/shared/runtime/log.js';
import { Settings } from '../../../dist/shared/runtime/settings.js';

const defaults = new Settings({});
const catalog = await loadCatalog(undefined);
const render = createRenderer(catalog, { locale: defaults.get('LOCALE'), timeZone: defaults.get('TIME_ZONE') });
const NOBODY = {
  shops: new Map(),
  inactive: { account: new Set(), personal_customer: new Set() },
  roleSizes: new Map(),
};

const toAttempt = (event) => ({
  message: readMessage(EVENT_SUBJECT_PREFIX + event.type, Buffer.from(JSON.stringify(event))),
  number: 1,
});

function toDraft(event) {
  const attempt = toAttempt(event);
  return Object.assign(attempt, { content: render(attempt.message.type, attempt.message.data) });
}

const addressed = (draft, directory) => Object.assign(draft, { audience: address(draft.content, directory) });

/** Belfry's whole write of a batch, for a peer that fetches batches. */
export function batchWriter(env) {
  const settings = new Settings(env);
  const service = { name: 'peer', log: createLogger('peer', settings) };
  const metrics = new WriterMetrics(new Registry(), catalog);
  const writer = new Writer({ service, database: new Database(settings), render, metrics });
  return (events) => writer.write(events.map(toAttempt), 5);
}

/** The write of one event that names only accounts, as one prepared statement and without the directory. */
export function singleWriter(pool) {
  const database = {
    async query(statement, values) {
      return (await pool.query({ name: 'write', text: statement.text ?? statement, values })).rows;
    },
  };
  return (event) => writeNotifications(database, [addressed(toDraft(event), NOBODY)]);
}

/** The statements that would write these events, with their values, ready to be sent. */
export async function renderStatements({ pool }, events) {
  const drafts = events.map(toDraft);
  const reader = { query: async (statement, values) => (await pool.query(statement, values)).rows };
  const directory = await lookUpDirectory(
    reader,
    drafts.map((draft) => draft.content),
  );
  const statements = [];
  const recorder = {
    async query(statement, values) {
      statements.push({ name: 'write', text: statement.text ?? statement, values });
      return [{ delivered: [], no_recipient: [] }];
    },
  };
  const batches = intoStatements(drafts.map((draft) => addressed(draft, directory)));
  for (const batch of batches) await writeNotifications(recorder, batch);
  return statements;
}
