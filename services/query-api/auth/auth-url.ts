import { isJsonObject } from '../../../shared/contract/envelope.js';
import { ApiError } from '../api-error.js';
import { AUTH_TIMEOUT_MS, TokenRefusedError, type Verifier } from './verifier.js';

const REMEMBER_MS = 30_000;
const REFUSING_STATUSES = [400, 401, 403];

function unavailable(reason: string): ApiError {
  return new ApiError('auth_unavailable', { cause: new Error(`the auth URL ${reason}`) });
}

/** Checks opaque tokens by asking the host who holds them. */
export function authUrlVerifier(url: string): Verifier {
  return async (token) => {
    const until = Date.now() + REMEMBER_MS;
    const reply = await fetch(url, {
      headers: { authorization: `Bearer ${token}`, accept: 'application/json' },
      // The token goes to the configured address and nowhere else.
      redirect: 'manual',
      signal: AbortSignal.timeout(AUTH_TIMEOUT_MS),
    }).catch((error) => {
      throw unavailable(`did not answer (${error.cause?.code ?? error.name})`);
    });
    // The parser's error would quote the reply, so it is dropped.
    const claims: unknown = await reply.json().catch(() => undefined);
    if (REFUSING_STATUSES.includes(reply.status)) throw new TokenRefusedError('refused_by_host');
    if (!reply.ok) throw unavailable(`answered ${reply.status}`);
    if (claims === undefined) throw unavailable('did not answer with JSON');
    return { claims: isJsonObject(claims) ? claims : {}, until };
  };
}
