// Every use of the writer's internals: the reading, rendering and write that the peers and the floor share with Belfry.
import { Registry } from 'prom-client';
import { WriterMetrics } from '../../../dist/services/notification-writer/metrics.js';
import { writeNotifications } from '../../../dist/services/notification-writer/sql/write-notifications.js';
import { address } from '../../../dist/services/notification-writer/steps/3-audience.js';
import { Writer } from '../../../dist/services/notification-writer/writer.js';
import { findRecipients } from '../../../dist/shared/audience/recipients.js';
import { createInterpreter } from '../../../dist/shared/catalog/interpret.js';
import { loadCatalog } from '../../../dist/shared/catalog/load.js';
import { EVENT_SUBJECT_PREFIX } from '../../../dist/shared/contract/constants.js';
import { readMessage } from '../../../dist/shared/contract/message.js';
import { Database } from '../../../dist/shared/postgres/client/database.js';
import { createLogger } from '../../../dist/shared/runtime/log.js';
import { Settings } from '../../../dist/shared/runtime/settings.js';

const defaults = new Settings({});
const catalog = await loadCatalog(undefined);
const interpreter = createInterpreter(catalog, { locale: defaults.get('LOCALE'), timeZone: defaults.get('TIME_ZONE') });
const EMPTY_DIRECTORY = { groups: new Map(), people: { account: new Map(), personal_customer: new Map() } };

const toAttempt = (event) => ({
  message: readMessage(EVENT_SUBJECT_PREFIX + event.type, Buffer.from(JSON.stringify(event))),
  published: { at: Date.now(), seq: 0 },
  number: 1,
  crashes: 0,
  from: 'stream',
});

function toNotification(event) {
  const attempt = toAttempt(event);
  const draft = interpreter(attempt.message.type, attempt.message.data);
  return { attempt, draft, text: draft.text() };
}

/** Belfry's whole write of a batch, for a peer that fetches batches. Each batch has a writer, so none waits for another. */
export function batchWriter(env) {
  const settings = new Settings(env);
  const parts = {
    service: { name: 'peer', log: createLogger('peer', settings) },
    database: new Database(settings),
    interpreter,
    metrics: new WriterMetrics(new Registry(), catalog),
    retryDelays: settings.get('RETRY_DELAYS'),
  };
  return async (events) => (await new Writer(parts).start(events.map(toAttempt), 5)).finished;
}

/** The write of one event that names only accounts, as one prepared statement and without the directory. */
export function singleWriter(pool) {
  // As Belfry does for a small batch. Planning the statement for each event would cost more than running it.
  const fixPlan = 'SET jit = off; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off';
  pool.on('connect', (client) => void client.query(fixPlan));
  const database = {
    async query(statement, values) {
      return (await pool.query({ name: 'write', text: statement.text ?? statement, values })).rows;
    },
  };
  return (event) => {
    const notification = toNotification(event);
    const recipients = findRecipients(event.type, notification.draft, EMPTY_DIRECTORY);
    return writeNotifications(database, [{ ...notification, recipients }]);
  };
}

/** The statements that would write these events, with their values, ready to be sent. */
export async function renderStatements({ pool }, events) {
  const reader = { query: async (statement, values) => (await pool.query(statement.text ?? statement, values)).rows };
  const statements = [];
  const recorder = {
    async query(statement, values) {
      statements.push({ name: 'write', text: statement.text ?? statement, values });
      return [{ delivered: [], no_recipient: [] }];
    },
  };
  for (const part of (await address(reader, events.map(toNotification))).parts) {
    await writeNotifications(recorder, part);
  }
  return statements;
}
