// The only file that calls the host's `getToken`.

/** How long a request, or the host's `getToken`, may take. */
const TIMEOUT_MS = 10_000;

/** A bearer token, or nothing while nobody is signed in. */
export type Token = string | null | undefined;

/** How the host hands over its tokens. */
export interface TokenOptions {
  /** Returns the current token. `renew` is true when the last one was refused with a 401. */
  getToken(request: { renew: boolean }): Token | Promise<Token>;
}

/** A token, and the way to another one if the server refuses it. A renewal that fails gives nothing. */
export type Credentials = [token: Token, renew: () => Promise<Token>];

/** Gives the credentials for one request. */
export type TokenSource = () => Promise<Credentials>;

/** Rejects, and aborts `work`, after a time. `AbortSignal.timeout` is missing before Safari 16 and Chromium 103. */
export function withTimeout<Result>(work: (signal: AbortSignal) => Promise<Result>, ms = TIMEOUT_MS): Promise<Result> {
  return new Promise((resolve, reject) => {
    const controller = new AbortController();
    const timer = setTimeout(() => {
      reject(Object.assign(new Error(`No answer in ${ms} ms.`), { name: 'TimeoutError' }));
      controller.abort();
    }, ms);
    work(controller.signal)
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}

/**
 * The host's tokens. A refresh token often works only once, so a renewal is shared by every request that took its
 * token before that renewal ended.
 */
export function createTokenSource(options: TokenOptions): TokenSource {
  const ask = (renew: boolean): Promise<Token> => withTimeout(async () => options.getToken({ renew }));
  let latest: Promise<Token> | undefined;
  let ended: typeof latest;

  return async () => {
    const endedAtStart = ended;
    async function renew(): Promise<Token> {
      if (latest === endedAtStart) {
        latest = ask(true)
          .catch(() => null)
          .finally(() => {
            ended = latest;
          });
      }
      return latest;
    }
    return [await ask(false), renew];
  };
}
