import { SCHEMA_NAME_PATTERN } from '../../contract/constants.js';
import { integer, oneOf, type Setting, text } from './setting.js';

const postgresUrl = text.regex(/^postgres(ql)?:\/\//, 'must be a URL like postgres://user:password@host:5432/database');

/** How to reach PostgreSQL. */
export const DATABASE_SETTINGS = {
  DATABASE_URL: { schema: postgresUrl, about: "Belfry's database. TLS is set in the URL, with `sslmode`." },
  DATABASE_POOL_SIZE: {
    schema: integer(2, 1000),
    default: '10',
    about: 'Most connections to each database.',
  },
  DATABASE_PREPARED_STATEMENTS: {
    schema: oneOf(['on', 'off']),
    default: 'on',
    about: 'Set it to `off` behind a pooler that refuses named prepared statements. Reads then cost PostgreSQL more.',
  },
  OUTBOX_DATABASE_URL: { schema: postgresUrl, about: 'The database that holds the outbox, if not `DATABASE_URL`.' },
  OUTBOX_SCHEMA: {
    schema: text.regex(SCHEMA_NAME_PATTERN, 'must be a schema name of letters, digits, "_" and "-"'),
    default: 'public',
    about: 'The schema of the outbox and of `belfry_publish`.',
  },
} as const satisfies Record<string, Setting>;
