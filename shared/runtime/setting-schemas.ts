import { z } from 'zod';
import { LOCALES, SCHEMA_NAME_PATTERN } from '../contract/constants.js';

const list = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

const integer = (min: number, max: number): z.ZodType<number, string> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().min(min, error).max(max, error));
};

const oneOf = <const T extends readonly string[]>(values: T): z.ZodType<T[number], string> =>
  z.enum(values, `must be one of ${values.join(', ')}`);

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const text = z.string();
const port = integer(0, 65535);
const postgresUrl = text.regex(/^postgres(ql)?:\/\//, 'must be a URL like postgres://user:password@host:5432/database');
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' });
const natsUrls = text
  .transform((urls) => list(urls).map((url) => (url.includes('://') ? url : `nats://${url}`)))
  .pipe(
    z.array(z.url({ protocol: /^(nats|tls)$/, hostname: /./, error: 'must be URLs like nats://host:4222' })).min(1),
  );
const origins = text
  .transform(list)
  .refine(
    (items) => items.every((item) => item === '*' || URL.parse(item)?.origin === item),
    'must be origins like https://app.example.com, with no path or trailing slash',
  );
const secret = text.refine((value) => Buffer.byteLength(value) >= 32, 'must be at least 32 bytes long');

/** One environment variable: how it is read, its default as it would be typed, and its line in the manual. */
export interface Setting<Value = unknown> {
  schema: z.ZodType<Value, string>;
  default?: string;
  about: string;
}

/** Every setting of every service and command. */
export const SETTINGS = {
  DATABASE_URL: { schema: postgresUrl, about: "Belfry's database. TLS is set in the URL, with `sslmode`." },
  DATABASE_POOL_SIZE: {
    schema: integer(2, 1000),
    default: '10',
    about: 'Most connections to each database, besides one that asks after a late statement.',
  },
  OUTBOX_DATABASE_URL: { schema: postgresUrl, about: 'The database that holds the outbox, if not `DATABASE_URL`.' },
  OUTBOX_SCHEMA: {
    schema: text.regex(SCHEMA_NAME_PATTERN, 'must be a schema name of letters, digits, "_" and "-"'),
    default: 'public',
    about: 'The schema of the outbox and of `belfry_publish`.',
  },
  NATS_URL: { schema: natsUrls, about: 'NATS servers, separated by commas. A URL may hold `user:password@`.' },
  NATS_USER: { schema: text, about: 'The NATS user.' },
  NATS_PASSWORD: { schema: text, about: "That user's password." },
  NATS_TOKEN: { schema: text, about: 'A NATS token, instead of a user.' },
  NATS_CREDS: { schema: text, about: 'The path of a NATS credentials file, instead of a user.' },
  NATS_TLS_CA: { schema: text, about: 'The path of the CA certificate to trust. It, or a `tls://` URL, requires TLS.' },
  NATS_TLS_CERT: { schema: text, about: 'The path of a client certificate, for mutual TLS.' },
  NATS_TLS_KEY: { schema: text, about: "The path of that certificate's key." },
  STREAM_REPLICAS: { schema: integer(1, 5), default: '1', about: 'Replicas of the stream, whenever it is created.' },
  PORT: { schema: port, default: '3000', about: "query-api's public port." },
  HOST: { schema: text, about: 'The address that `PORT` and `OPS_PORT` listen on; all interfaces if unset.' },
  OPS_PORT: {
    schema: port,
    about:
      '`/healthz`, `/readyz` and `/metrics`. If unset: outbox-relay 9461, notification-writer 9462, query-api 9463, janitor 9464.',
  },
  ADMIN_JWT_SECRET: { schema: secret, about: 'The HS256 secret of back-office tokens, 32 bytes or more.' },
  ADMIN_JWKS_URL: { schema: httpUrl, about: 'Instead of a secret: where their public keys are.' },
  ADMIN_AUTH_URL: { schema: httpUrl, about: "Instead of either: the host's route that says who holds a token." },
  ADMIN_JWT_ISSUER: { schema: text, about: 'The `iss` that their tokens must have. Required with JWKS.' },
  ADMIN_JWT_AUDIENCE: { schema: text, about: 'The `aud` that their tokens must have. Required with JWKS.' },
  ADMIN_ID_CLAIM: { schema: text, default: 'sub', about: 'The dotted path of the account id in the token or reply.' },
  CUSTOMER_JWT_SECRET: { schema: secret, about: 'As `ADMIN_JWT_SECRET`, for customers.' },
  CUSTOMER_JWKS_URL: { schema: httpUrl, about: 'As `ADMIN_JWKS_URL`, for customers.' },
  CUSTOMER_AUTH_URL: { schema: httpUrl, about: 'As `ADMIN_AUTH_URL`, for customers.' },
  CUSTOMER_JWT_ISSUER: { schema: text, about: 'As `ADMIN_JWT_ISSUER`, for customers.' },
  CUSTOMER_JWT_AUDIENCE: { schema: text, about: 'As `ADMIN_JWT_AUDIENCE`, for customers.' },
  CUSTOMER_ID_CLAIM: { schema: text, default: 'sub', about: 'As `ADMIN_ID_CLAIM`, for customers.' },
  CORS_ORIGINS: { schema: origins, about: 'Origins whose pages may call the API, separated by commas.' },
  CATALOG: { schema: text, about: "The path of a team's catalog module." },
  LOCALE: { schema: oneOf(LOCALES), default: 'zh-CN', about: 'The language of notifications: `zh-CN` or `en`.' },
  TIME_ZONE: {
    schema: text.refine(isTimeZone, 'must be an IANA time zone like Asia/Shanghai'),
    default: 'Asia/Shanghai',
    about: "The zone of times in notifications, and of the janitor's schedule.",
  },
  JANITOR_SCHEDULE: { schema: text, default: '0 3 * * *', about: 'When the janitor runs, as a cron expression.' },
  LOG_LEVEL: {
    schema: oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']),
    default: 'info',
    about: 'From `trace` to `fatal`, or `silent`. The access log is at `info`.',
  },
} as const satisfies Record<string, Setting>;
