/** What a token, or the host's reply about it, says. */
export type Claims = Record<string, unknown>;

/** The claims of a valid token, and until when (in milliseconds since 1970) they are trusted without a new check. */
export interface Verified {
  claims: Claims;
  until: number;
}

/** Checks a token. It throws a `TokenRefusedError` if the token is bad, and `auth_unavailable` if it cannot tell. */
export type Verifier = (token: string) => Promise<Verified>;

/** How long a key server or an auth URL has to answer. */
export const AUTH_TIMEOUT_MS = 3000;
