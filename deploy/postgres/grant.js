#!/usr/bin/env node
// `belfry-grant` in the image: creates the logins that are missing, and runs the SQL files beside this one.
// With --outbox-only it does so only for the relay, in OUTBOX_DATABASE_URL. See docs/deployment.md.
import { readFile } from 'node:fs/promises';
import { unescape as percentDecode } from 'node:querystring';
import { parseArgs } from 'node:util';
import pg from 'pg';
import { connectionOptions } from '../../dist/shared/postgres/client/pool.js';
import { Settings } from '../../dist/shared/runtime/settings.js';

/** Each login, and the variable whose URL holds its password. */
const LOGINS = {
  belfry_relay: 'RELAY_DATABASE_URL',
  belfry_writer: 'WRITER_DATABASE_URL',
  belfry_query_api: 'QUERY_API_DATABASE_URL',
  belfry_janitor: 'JANITOR_DATABASE_URL',
  belfry_operator: 'OPERATOR_DATABASE_URL',
};

const WRONG_PASSWORD = '28P01';

/**
 * The password in a login's URL, unless that is unset, has none, or is another user's.
 * @param {string} login
 */
function passwordOf(login) {
  const text = process.env[LOGINS[login]];
  if (!text) return undefined;
  // A URL for a socket has no host. A "/" in a password ends the host, and leaves the "@" to the path.
  const url = URL.parse(text.replace('@/', '@localhost/'));
  if (!url || url.pathname.includes('@')) {
    throw new Error(`${LOGINS[login]} is not a valid URL; special characters in a password need percent-encoding.`);
  }
  const user = url.searchParams.get('user') ?? url.username;
  return user === login ? (url.searchParams.get('password') ?? percentDecode(url.password)) : undefined;
}

/**
 * @param {pg.Client} client
 * @param {string} login
 */
async function createIfMissing(client, login) {
  const existing = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [login]);
  if (existing.rowCount) return;
  const password = passwordOf(login);
  if (!password) throw new Error(`${LOGINS[login]} must be a PostgreSQL URL with the user ${login} and a password.`);
  await client.query(`CREATE ROLE ${login} LOGIN PASSWORD ${pg.escapeLiteral(password)}`);
}

/**
 * Throws if the owner's server refuses the password in the login's URL. It never changes a password, since another
 * installation on that server may share the login.
 * @param {pg.Client} owner
 * @param {string} login
 */
async function checkPassword({ host, port, database, ssl }, login) {
  const password = passwordOf(login);
  if (!password) return;
  const client = new pg.Client({ host, port, database, ssl, user: login, password });
  // Any other refusal, such as a rule for this host in pg_hba.conf, says nothing about the password.
  const refusal = await client.connect().catch((error) => error);
  await client.end();
  if (refusal?.code !== WRONG_PASSWORD) return;
  const advice = `run "\\password ${login}" in psql, or put the present one back`;
  throw new Error(`The grants are given, but the password in ${LOGINS[login]} is not the login's: ${advice}.`);
}

/** @param {string} file */
const readSql = (file) => readFile(new URL(file, import.meta.url), 'utf8');

async function main() {
  const outboxOnly = parseArgs({ options: { 'outbox-only': { type: 'boolean' } } }).values['outbox-only'];
  const logins = outboxOnly ? ['belfry_relay'] : Object.keys(LOGINS);
  const settings = new Settings();
  const hasAuditRetention = !outboxOnly && settings.optional('AUDIT_RETENTION_DAYS') !== undefined;
  const client = new pg.Client(connectionOptions(settings, outboxOnly ? 'OUTBOX_DATABASE_URL' : 'DATABASE_URL'));
  await client.connect();
  try {
    await client.query('BEGIN');
    for (const login of logins) await createIfMissing(client, login);
    if (!outboxOnly) await client.query(await readSql('grants.sql'));
    if (hasAuditRetention) await client.query(await readSql('audit-grants.sql'));
    await client.query(`SET LOCAL search_path = ${pg.escapeIdentifier(settings.get('OUTBOX_SCHEMA'))}`);
    await client.query(await readSql('outbox-grants.sql'));
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
  for (const login of logins) await checkPassword(client, login);
  process.stdout.write(`Granted to ${logins.join(', ')}\n`);
}

await main().catch((error) => {
  process.stderr.write(`belfry-grant: ${error.message || error.code}\n`);
  process.exitCode = 1;
});
