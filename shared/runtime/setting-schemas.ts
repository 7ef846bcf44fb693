import { z } from 'zod';
import { DEFAULT_LOCALE, LOCALE_RULE, toLocale } from '../catalog/locale.js';
import { DEFAULT_TIME_ZONE, TIME_ZONE_RULE, toTimeZone } from '../catalog/time-zone.js';
import { SCHEMA_NAME_PATTERN } from '../contract/constants.js';

/** One environment variable: how it is read, its default as it would be typed, and its line in the manual. */
export interface Setting<Value = unknown> {
  schema: z.ZodType<Value, string>;
  default?: string;
  about: string;
}

const text = z.string();

/** The items of a list that commas separate. */
const list = (text: string): string[] =>
  text
    .split(',')
    .map((item) => item.trim())
    .filter(Boolean);

/** A whole number within bounds. */
const integer = (min: number, max: number): z.ZodType<number, string> => {
  const error = `must be a whole number from ${min} to ${max}`;
  return z.string().regex(/^\d+$/, error).transform(Number).pipe(z.number().min(min, error).max(max, error));
};

/** One of a few words. */
const oneOf = <const T extends readonly string[]>(values: T): z.ZodType<T[number], string> =>
  z.enum(values, `must be one of ${values.join(', ')}`);

/** A name that `read` knows, in the spelling that it gives. */
function knownName(read: (name: string) => string | null, rule: string): z.ZodType<string, string> {
  return text.transform(read).pipe(z.string(rule));
}

const postgresUrl = text.regex(/^postgres(ql)?:\/\//, 'must be a URL like postgres://user:password@host:5432/database');
const natsUrls = text
  .transform((urls) => list(urls).map((url) => (url.includes('://') ? url : `nats://${url}`)))
  .pipe(
    z.array(z.url({ protocol: /^(nats|tls)$/, hostname: /./, error: 'must be URLs like nats://host:4222' })).min(1),
  );
const port = integer(0, 65535);
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http:// or https:// URL' });
const origins = text
  .transform(list)
  .refine(
    (items) => items.every((item) => item === '*' || URL.parse(item)?.origin === item),
    'must be origins like https://app.example.com, with no path or trailing slash',
  );
const secret = text
  .refine((value) => Buffer.byteLength(value) >= 32, 'must be at least 32 bytes long')
  // Anyone who has a public key could sign tokens with it, if it were taken as a secret.
  .refine((value) => !/-----BEGIN |"kty"/.test(value), 'must be a shared secret, and not a PEM or JWK key');
const delays = text
  .transform((seconds) => list(seconds).map(Number))
  .refine(
    (seconds) => seconds.length > 0 && seconds.every((delay) => delay >= 0 && delay <= 86_400),
    'must be seconds from 0 to 86400, separated by commas',
  );

/** How a family's tokens are checked. Each of these exists twice: after `ADMIN_`, and after `CUSTOMER_`. */
const FAMILY_SETTINGS = {
  JWT_SECRET: {
    schema: secret,
    about: 'The HS256, HS384 or HS512 secret of back-office tokens, 32 bytes or more.',
  },
  JWT_PREVIOUS_SECRET: { schema: secret, about: 'Also accepted, while the secret is rotated.' },
  JWKS_URL: { schema: httpUrl, about: 'Instead of a secret: where their public keys are.' },
  AUTH_URL: { schema: httpUrl, about: "Instead of either: the host's route that says who holds a token." },
  JWT_ISSUER: { schema: text, about: 'The `iss` that their tokens must have. Required with JWKS.' },
  JWT_AUDIENCE: { schema: text, about: 'The audience that their tokens must have. Required with JWKS.' },
  JWT_AUDIENCE_CLAIM: {
    schema: text,
    default: 'aud',
    about: 'The claim that holds the audience: `client_id` for Cognito, `azp` for Clerk.',
  },
  ID_CLAIM: { schema: text, default: 'sub', about: 'The dotted path of the account id in the token or reply.' },
  TENANT_CLAIM: {
    schema: text,
    about: "The dotted path of the tenant's id. Each token then reaches only that tenant.",
  },
} as const satisfies Record<string, Setting>;

type FamilySettings<Prefix extends string> = {
  [Name in keyof typeof FAMILY_SETTINGS as `${Prefix}_${Name}`]: (typeof FAMILY_SETTINGS)[Name];
};

/** The settings of one family. The manual explains the back office's, and refers to those for customers. */
function familySettings<Prefix extends 'ADMIN' | 'CUSTOMER'>(prefix: Prefix): FamilySettings<Prefix> {
  const entries = Object.entries(FAMILY_SETTINGS).map(([name, setting]) => {
    const about = prefix === 'ADMIN' ? setting.about : `As \`ADMIN_${name}\`, for customers.`;
    return [`${prefix}_${name}`, { ...setting, about }];
  });
  return Object.fromEntries(entries);
}

/** Every setting of every service and command, in the manual's order. docker-compose.yml passes a new one on. */
export const SETTINGS = {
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

  NATS_URL: { schema: natsUrls, about: 'NATS servers, separated by commas. A URL may hold `user:password@`.' },
  NATS_USER: { schema: text, about: 'The NATS user.' },
  NATS_PASSWORD: { schema: text, about: "That user's password." },
  NATS_TOKEN: { schema: text, about: 'A NATS token, instead of a user.' },
  NATS_CREDS: { schema: text, about: 'The path of a NATS credentials file, instead of a user.' },
  NATS_TLS_CA: { schema: text, about: 'The path of the CA certificate to trust. It, or a `tls://` URL, requires TLS.' },
  NATS_TLS_CERT: { schema: text, about: 'The path of a client certificate, for mutual TLS.' },
  NATS_TLS_KEY: { schema: text, about: "The path of that certificate's key." },
  NATS_JETSTREAM_DOMAIN: {
    schema: text.regex(/^[^\s.*>]+$/, 'must be one word, without ".", "*" or ">"'),
    about: "The JetStream domain that holds the stream, if it is not the connected server's, as behind a leaf node.",
  },
  STREAM_REPLICAS: { schema: integer(1, 5), default: '1', about: 'Replicas of the stream, whenever it is created.' },

  PORT: { schema: port, default: '3000', about: "query-api's public port." },
  HOST: { schema: text, about: 'The address that `PORT` and `OPS_PORT` listen on; all interfaces if unset.' },
  OPS_PORT: {
    schema: port,
    about: 'The port of [`/healthz`, `/readyz` and `/metrics`](runbook.md#probes).',
  },
  KEEP_ALIVE_SECONDS: {
    schema: integer(1, 86_400),
    default: '75',
    about: "How long query-api keeps an idle connection open. It must exceed your load balancer's idle time-out.",
  },
  ...familySettings('ADMIN'),
  ...familySettings('CUSTOMER'),
  CORS_ORIGINS: { schema: origins, about: 'Origins whose pages may call the API, separated by commas.' },

  CATALOG: { schema: text, about: "The path of a team's catalog module." },
  LOCALE: {
    schema: knownName(toLocale, LOCALE_RULE),
    default: DEFAULT_LOCALE,
    about:
      'The language of labels, and of notifications for people who have none in the directory: any BCP 47 tag. If it is set, it overrides the `locale` of the catalog, and serves people whose language the catalog lacks.',
  },
  TIME_ZONE: {
    schema: knownName(toTimeZone, TIME_ZONE_RULE),
    default: DEFAULT_TIME_ZONE,
    about:
      "The zone of times in notifications for people who have none in the directory, and of the janitor's schedule. If it is set, it overrides the `timeZone` of the catalog.",
  },

  RETRY_DELAYS: {
    schema: delays,
    default: '1,4,16,40',
    about: 'Seconds between the attempts at an event that fails. The last one repeats.',
  },
  LEASE_SECONDS: {
    schema: integer(1, 60),
    default: '5',
    about: 'How long a relay or a writer may be silent before a standby takes over.',
  },
  JANITOR_SCHEDULE: { schema: text, default: '0 3 * * *', about: 'When the janitor runs, as a cron expression.' },
  AUDIT_RETENTION_DAYS: {
    schema: integer(1, 36_500),
    about: 'Days after which the janitor deletes an audit event. Without it, all are kept.',
  },
  LOG_LEVEL: {
    schema: oneOf(['trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent']),
    default: 'info',
    about: 'From `trace` to `fatal`, or `silent`. The access log is at `info`.',
  },
} as const satisfies Record<string, Setting>;
