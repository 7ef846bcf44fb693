// The tokens of the scenarios that measure authentication.
import { createHmac, generateKeyPairSync, randomUUID, sign } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { LOOPBACK } from '../../../dist/shared/local-servers/ports.js';
import { listen } from '../../../dist/shared/runtime/listen.js';
import { callers, SECRET } from './api.js';

const PROVIDER_TOKENS = 200_000;
const SIGNED_AT_ONCE = 500;
const ISSUER = 'https://id.example.com/realms/back-office';
const AUDIENCE = 'belfry';
/** In 2100, so that tokens which were kept in `--data-dir` stay valid. */
const EXPIRY = 4_102_444_800;

const encode = (part) => Buffer.from(JSON.stringify(part)).toString('base64url');

/** Claims as Keycloak issues them, which make a token of 1.1 kB. */
function providerClaims(account) {
  return {
    exp: EXPIRY,
    iat: Math.floor(Date.now() / 1000),
    jti: randomUUID(),
    iss: ISSUER,
    aud: [AUDIENCE, 'account'],
    sub: account,
    typ: 'Bearer',
    azp: 'back-office',
    sid: randomUUID(),
    'allowed-origins': ['https://app.example.com'],
    realm_access: { roles: ['offline_access', 'uma_authorization', 'default-roles'] },
    resource_access: { account: { roles: ['manage-account', 'view-profile'] } },
    scope: 'openid profile email',
    email: `user-${account}@example.com`,
  };
}

/** Writes a new public key, and then a line for each token that its private key signed. */
async function writeProviderTokens(file, accounts) {
  console.error(`Signing ${PROVIDER_TOKENS} tokens ...`);
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const key = { ...publicKey.export({ format: 'jwk' }), kid: randomUUID(), alg: 'RS256' };
  const header = encode({ alg: key.alg, typ: 'JWT', kid: key.kid });
  async function line(n) {
    const signed = `${header}.${encode(providerClaims(accounts[n % accounts.length]))}`;
    return `\n${signed}.${(await promisify(sign)('sha256', Buffer.from(signed), privateKey)).toString('base64url')}`;
  }
  async function* lines() {
    yield JSON.stringify(key);
    for (let first = 0; first < PROVIDER_TOKENS; first += SIGNED_AT_ONCE) {
      yield (await Promise.all(Array.from({ length: SIGNED_AT_ONCE }, (_, n) => line(first + n)))).join('');
    }
  }
  await writeFile(`${file}.partial`, lines());
  await rename(`${file}.partial`, file);
}

/**
 * Starts an identity provider's key server. It gives the settings that trust it, and its RS256 tokens: the callers' in
 * turn, from the first. Signing them takes minutes, so they are kept beside PostgreSQL's data.
 */
export async function startProvider(lab) {
  const accounts = callers(lab);
  const file = join(lab.options.dataDir ?? lab.folder, `provider-tokens-${accounts.length}`);
  if (!existsSync(file)) await writeProviderTokens(file, accounts);
  const [key, ...tokens] = (await readFile(file, 'latin1')).split('\n');
  const server = createServer((_, response) => response.end(`{"keys":[${key}]}`));
  const port = await listen(server, 'PORT', 0, LOOPBACK);
  lab.defer(() => server.close().closeAllConnections());
  const settings = {
    ADMIN_JWKS_URL: `http://${LOOPBACK}:${port}/`,
    ADMIN_JWT_ISSUER: ISSUER,
    ADMIN_JWT_AUDIENCE: AUDIENCE,
  };
  return { settings, tokens };
}

/** As `startProvider`, for so many short HS256 tokens under the shared secret. */
export function sharedSecretTokens(lab, count) {
  const accounts = callers(lab);
  const header = encode({ alg: 'HS256', typ: 'JWT' });
  const tokens = Array.from({ length: count }, (_, n) => {
    const signed = `${header}.${encode({ sub: accounts[n % accounts.length], exp: EXPIRY + n })}`;
    return `${signed}.${createHmac('sha256', SECRET.ADMIN_JWT_SECRET).update(signed).digest('base64url')}`;
  });
  return { settings: SECRET, tokens };
}
