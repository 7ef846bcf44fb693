import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeEach } from 'vitest';
import { createDatabase } from '../support/database.js';
import { runCli } from '../support/processes.js';
import { ROOT, tempFolder } from '../support/run.js';

/** A database whose outbox is empty at the start of each test, and `belfry` on it. */
export async function useOutbox() {
  const database = await createDatabase();
  afterAll(() => database.drop());
  beforeEach(() => database.query('TRUNCATE tb_outbox_event'));
  return {
    database,
    belfry: (args, input, env = {}) => runCli(args, { input, env: { DATABASE_URL: database.url, ...env } }),
    outbox: () => database.query('SELECT event_id, data FROM tb_outbox_event ORDER BY id'),
  };
}

/** A line with a notification's event. */
export const alert = (event_id, message = 'M') =>
  JSON.stringify({ event_id, type: 'system.alert', data: { title: 'T', message } });

/** A line with an account's snapshot, whose id may have more digits than a number holds. */
export const account = (id) =>
  `{"event_id":"a${id}","type":"directory.account.changed","data":{"account_id":${id},"version":1,"enabled":true}}`;

/** A line with an event of `teamModule`. */
export const hello = '{"event_id":"h","type":"team.hello","data":{"name":"N"}}';

/** The path of a new file. */
export function fileWith(name, content) {
  const path = join(tempFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** The source of a catalog with the type `team.hello`, and with any more keys in its entry. */
export const teamModule = (keys = '') => `
  import { defineCatalog, entry, field } from '${join(ROOT, 'dist/shared/catalog/index.js')}';
  export default defineCatalog({ entries: { 'team.hello': entry({
    category: 'system', severity: 'info', label: { en: 'Hello' }, data: { name: field.text() },
    recipients: () => ({ roles: ['ops'] }), text: { en: ({ name }) => ({ title: 'Hello', body: name }) }, ${keys}
  }) } });`;

/** The path of that catalog. */
export const CATALOG = fileWith('catalog.mjs', teamModule());
