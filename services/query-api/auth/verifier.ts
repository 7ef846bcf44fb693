/** What a valid token says, and until when (in milliseconds since 1970) that may be believed without asking again. */
export interface Verified {
  claims: Record<string, unknown>;
  until: number;
}

/** Checks a token, or throws an `ApiError`: `unauthorized` if it is bad, `auth_unavailable` if nobody can say. */
export type Verifier = (token: string) => Promise<Verified>;

/** How long a key server or an auth URL has to answer. */
export const AUTH_TIMEOUT_MS = 3000;
