import { FAMILY_PATHS } from '../../../shared/contract/constants.js';
import { findPsql } from '../../../shared/local-servers/programs.js';
import type { Settings } from '../../../shared/runtime/settings.js';
import { signToken } from '../../../shared/runtime/token.js';
import { ignoredSettings } from './environment.js';
import { SAMPLE_ACCOUNT, TRIAL_EVENT } from './sample.js';

const TOKEN_TTL_SECONDS = 30 * 86_400;

/** Where the parts of a run are. */
export interface Places {
  dataDir: string;
  apiUrl: string;
  demoUrl: string | undefined;
}

const quoted = (text: string): string => (/^[\w/.-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);

/** What `belfry dev` prints once it is ready. Each command is one line, to be pasted into a shell. */
export async function banner(settings: Settings, { dataDir, apiUrl, demoUrl }: Places): Promise<string[]> {
  const { path, env } = await findPsql();
  const variables = Object.entries(env).map(([name, value]) => `${name}=${quoted(value)} `);
  const psql = `${variables.join('')}${quoted(path)} ${quoted(settings.get('DATABASE_URL'))}`;
  const data = JSON.stringify(TRIAL_EVENT.data).replaceAll('"', '\\"');
  const token = await signToken(settings, 'admin', SAMPLE_ACCOUNT, TOKEN_TTL_SECONDS);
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
    'Publish an event:',
    `  ${psql} -c "SELECT belfry_publish('trial-' || gen_random_uuid(), '${TRIAL_EVENT.type}', '${data}')"`,
    '',
    `Read the inbox of account ${SAMPLE_ACCOUNT}:`,
    `  curl -H 'Authorization: Bearer ${token}' ${apiUrl}${FAMILY_PATHS.admin}`,
    '',
    'Belfry is ready. Ctrl-C stops it.',
  ];
}
