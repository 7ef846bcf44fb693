import { type ClientOptions, clientWith, type InboxClient } from '../client.js';
import { createTokenSource, type Token } from '../tokens.js';

/** The client's options, and a way to tell one user from the next. */
export interface SessionOptions extends ClientOptions {
  /**
   * Returns who is signed in. Without it that is read off the token, and a new opaque token, or a JWT with
   * other claims, counts as a new user: the inbox empties and loads again.
   */
  getUserId?(): string | number | null | undefined;
}

/** In a JWT's JSON, a claim that a renewal changes, with the comma before it and its value. */
const RENEWED_CLAIMS = /,\s*"(exp|iat|nbf|jti)":\s*("[^"]*"|[\d.]+)/g;

/** What stays the same when a JWT is renewed, or undefined for an opaque token. Any claim may be the user's id. */
function lastingClaims(token: string): string | undefined {
  try {
    const claims = atob((token.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/'));
    // This throws for an opaque token. Its result would round long numbers, and so could make two users one.
    JSON.parse(claims);
    // The first claim gets a comma too.
    return claims.replace('{', ',').replace(RENEWED_CLAIMS, '');
  } catch {
    return undefined;
  }
}

/** Notices when the host's token starts to belong to somebody else. */
export interface Session {
  /** What tells the present user from others. It may be a token. */
  getUser(): string | undefined;
  /**
   * Returns a check that the present user is still signed in. An opaque token that was given as a renewal is taken for
   * the same user's, unless `needsProof`.
   */
  pin(needsProof?: boolean): () => boolean;
  /** Forgets the user, and any renewal that is under way. */
  end(): void;
  /** A client that can only ever speak for the present user, or undefined if the host has no token. */
  connect(needsProof?: boolean): Promise<InboxClient | undefined>;
}

/** `onEnd` hears when a user has gone. */
export function createSession(options: SessionOptions, onEnd: () => void): Session {
  /** Each user gets a new one, so it also tells whether the user has changed. */
  let tokens = createTokenSource(options);
  let user: string | undefined;

  function pin(needsProof?: boolean): () => boolean {
    const pinnedTokens = tokens;
    const pinnedUser = needsProof && user;
    return () => pinnedTokens === tokens && (!pinnedUser || pinnedUser === user);
  }

  function end(): void {
    tokens = createTokenSource(options);
    user = undefined;
    onEnd();
  }

  function identify(token: Token, isRenewal?: boolean): void {
    // Without a token nobody else has signed in. The same user may be back in a moment.
    if (!token) return;
    const named = options.getUserId?.()?.toString() ?? lastingClaims(token);
    const holder = named ?? token;
    // An opaque token tells nothing, but one that the host gave as a renewal is the same user's.
    const continues = isRenewal && named === undefined;
    if (user !== undefined && holder !== user && !continues) end();
    user = holder;
  }

  async function connect(needsProof?: boolean): Promise<InboxClient | undefined> {
    const isStillAsking = pin();
    let [token, renew] = await tokens();
    // A token that was slow in coming may be the last user's.
    if (!isStillAsking()) return connect(needsProof);
    identify(token);
    if (!token) return undefined;
    const isSameUser = pin(needsProof);
    const usableToken = (): Token => (isSameUser() ? token : undefined);
    const renewForUser = async (): Promise<Token> => {
      if (isSameUser()) token = await renew();
      if (isSameUser()) identify(token, true);
      return usableToken();
    };
    return clientWith(options, async () => [usableToken(), renewForUser]);
  }

  return { getUser: () => user, pin, end, connect };
}
