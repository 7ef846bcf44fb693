import pg from 'pg';
import { FAMILY_PATHS } from '../../../shared/contract/constants.js';
import { findPsql } from '../../../shared/local-servers/programs.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import { signToken } from '../../../shared/runtime/token.js';
import { ignoredSettings } from './environment.js';
import type { Trial } from './trial.js';

const TOKEN_TTL_SECONDS = 30 * 86_400;

/** Where the parts of a run are. */
export interface Places {
  dataDir: string;
  apiUrl: string;
  demoUrl: string | undefined;
}

const quoted = (text: string): string => (/^[\w/.-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);
const doubleQuoted = (text: string): string => `"${text.replace(/["$`\\]/g, '\\$&')}"`;

/** A command that publishes and one that reads. Each is one line, to be pasted into a shell. */
async function trialLines(settings: Settings, apiUrl: string, { events, account }: Trial): Promise<string[]> {
  const { path, env } = await findPsql();
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)} `);
  const psql = `${variables.join('')}${quoted(path)} ${quoted(settings.get('DATABASE_URL'))}`;
  const statements = events.map(({ type, data }) => {
    const json = pg.escapeLiteral(JSON.stringify(data));
    return `SELECT belfry_publish('trial-' || gen_random_uuid(), '${type}', ${json})`;
  });
  const token = await signToken(settings, 'admin', account, { ttlSeconds: TOKEN_TTL_SECONDS });
  return [
    'Publish an event:',
    `  ${psql} -c ${doubleQuoted(statements.join('; '))}`,
    '',
    `Read the inbox of account ${account}:`,
    `  curl -H 'Authorization: Bearer ${token}' ${apiUrl}${FAMILY_PATHS.admin}`,
  ];
}

const WITHOUT_TRIAL = [
  '"belfry catalog list" shows the types, "belfry publish" sends events, and "belfry token" signs in.',
];

/** What `belfry dev --json` prints once it is ready. */
export function addresses(settings: Settings, { dataDir, apiUrl, demoUrl }: Places): object {
  return {
    api_url: apiUrl,
    demo_url: demoUrl ?? null,
    database_url: settings.get('DATABASE_URL'),
    nats_url: settings.get('NATS_URL').join(),
    data_dir: dataDir,
    pid: process.pid,
  };
}

/** What `belfry dev` prints once it is ready. */
export async function banner(settings: Settings, places: Places, trial: Trial | undefined): Promise<string[]> {
  const { dataDir, apiUrl, demoUrl } = places;
  const ignored = ignoredSettings();
  return [
    '',
    ...(demoUrl ? [`  Demo        ${demoUrl}`] : []),
    `  API         ${apiUrl}`,
    `  Reference   ${apiUrl}/docs`,
    `  PostgreSQL  ${settings.get('DATABASE_URL')}`,
    `  NATS        ${settings.get('NATS_URL')}`,
    `  Data        ${dataDir}`,
    ...(ignored.length > 0 ? [`  Not used    ${ignored.join(', ')} from your environment`] : []),
    '',
    ...(trial ? await trialLines(settings, apiUrl, trial) : WITHOUT_TRIAL),
    '',
    'Belfry is ready. Ctrl-C stops it.',
  ];
}
