import { z } from 'zod';
import { integer, list, type Setting, text } from './setting.js';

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

/** Where the services listen, and whom query-api answers. */
export const HTTP_SETTINGS = {
  PORT: { schema: port, default: '3000', about: "query-api's public port." },
  HOST: { schema: text, about: 'The address that `PORT` and `OPS_PORT` listen on; all interfaces if unset.' },
  OPS_PORT: {
    schema: port,
    about:
      '`/healthz`, `/readyz` and `/metrics`. If unset: outbox-relay 9461, notification-writer 9462, query-api 9463, janitor 9464.',
  },
  KEEP_ALIVE_SECONDS: {
    schema: integer(1, 86_400),
    default: '75',
    about: "How long query-api keeps an idle connection open. It must exceed your load balancer's idle time-out.",
  },
  ADMIN_JWT_SECRET: {
    schema: secret,
    about: 'The HS256, HS384 or HS512 secret of back-office tokens, 32 bytes or more.',
  },
  ADMIN_JWT_PREVIOUS_SECRET: { schema: secret, about: 'Also accepted, while the secret is rotated.' },
  ADMIN_JWKS_URL: { schema: httpUrl, about: 'Instead of a secret: where their public keys are.' },
  ADMIN_AUTH_URL: { schema: httpUrl, about: "Instead of either: the host's route that says who holds a token." },
  ADMIN_JWT_ISSUER: { schema: text, about: 'The `iss` that their tokens must have. Required with JWKS.' },
  ADMIN_JWT_AUDIENCE: { schema: text, about: 'The audience that their tokens must have. Required with JWKS.' },
  ADMIN_JWT_AUDIENCE_CLAIM: {
    schema: text,
    default: 'aud',
    about: 'The claim that holds the audience: `client_id` for Cognito, `azp` for Clerk.',
  },
  ADMIN_ID_CLAIM: { schema: text, default: 'sub', about: 'The dotted path of the account id in the token or reply.' },
  CUSTOMER_JWT_SECRET: { schema: secret, about: 'As `ADMIN_JWT_SECRET`, for customers.' },
  CUSTOMER_JWT_PREVIOUS_SECRET: { schema: secret, about: 'As `ADMIN_JWT_PREVIOUS_SECRET`, for customers.' },
  CUSTOMER_JWKS_URL: { schema: httpUrl, about: 'As `ADMIN_JWKS_URL`, for customers.' },
  CUSTOMER_AUTH_URL: { schema: httpUrl, about: 'As `ADMIN_AUTH_URL`, for customers.' },
  CUSTOMER_JWT_ISSUER: { schema: text, about: 'As `ADMIN_JWT_ISSUER`, for customers.' },
  CUSTOMER_JWT_AUDIENCE: { schema: text, about: 'As `ADMIN_JWT_AUDIENCE`, for customers.' },
  CUSTOMER_JWT_AUDIENCE_CLAIM: { schema: text, default: 'aud', about: 'As `ADMIN_JWT_AUDIENCE_CLAIM`, for customers.' },
  CUSTOMER_ID_CLAIM: { schema: text, default: 'sub', about: 'As `ADMIN_ID_CLAIM`, for customers.' },
  CORS_ORIGINS: { schema: origins, about: 'Origins whose pages may call the API, separated by commas.' },
} as const satisfies Record<string, Setting>;
