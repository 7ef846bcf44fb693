#!/usr/bin/env node
// `belfry-grant` in the image: creates the logins that are missing, and runs the SQL files beside this one.
// With --outbox-only it does so only for the relay, in OUTBOX_DATABASE_URL. See docs/deployment.md.
import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import pg from 'pg';

/** Each login, and the variable whose URL holds its password. */
const LOGINS = {
  belfry_relay: 'RELAY_DATABASE_URL',
  belfry_writer: 'WRITER_DATABASE_URL',
  belfry_query_api: 'QUERY_API_DATABASE_URL',
  belfry_janitor: 'JANITOR_DATABASE_URL',
  belfry_operator: 'OPERATOR_DATABASE_URL',
};

/** @param {string} variable */
function readUrl(variable) {
  const url = process.env[variable] ?? '';
  if (!URL.canParse(url)) throw new Error(`${variable} must be a PostgreSQL URL.`);
  return url;
}

/**
 * @param {pg.Client} client
 * @param {string} login
 */
async function createIfMissing(client, login) {
  const existing = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [login]);
  if (existing.rowCount) return;
  const { username, password } = new URL(readUrl(LOGINS[login]));
  if (username !== login || !password) throw new Error(`${LOGINS[login]} must have the user ${login} and a password.`);
  await client.query(`CREATE ROLE ${login} LOGIN PASSWORD ${pg.escapeLiteral(decodeURIComponent(password))}`);
}

/** @param {string} file */
const readSql = (file) => readFile(new URL(file, import.meta.url), 'utf8');

async function main() {
  const outboxOnly = parseArgs({ options: { 'outbox-only': { type: 'boolean' } } }).values['outbox-only'];
  const logins = outboxOnly ? ['belfry_relay'] : Object.keys(LOGINS);
  const client = new pg.Client(readUrl(outboxOnly ? 'OUTBOX_DATABASE_URL' : 'DATABASE_URL'));
  await client.connect();
  try {
    await client.query('BEGIN');
    for (const login of logins) await createIfMissing(client, login);
    if (!outboxOnly) await client.query(await readSql('grants.sql'));
    await client.query(`SET LOCAL search_path = ${pg.escapeIdentifier(process.env.OUTBOX_SCHEMA || 'public')}`);
    await client.query(await readSql('outbox-grants.sql'));
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
  process.stdout.write(`Granted to ${logins.join(', ')}\n`);
}

await main().catch((error) => {
  process.stderr.write(`belfry-grant: ${error.message || error.code}\n`);
  process.exitCode = 1;
});
