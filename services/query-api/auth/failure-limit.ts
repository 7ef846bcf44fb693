import { LRUCache } from 'lru-cache';

// One failure is not final: a session that was just made may not have reached every server of the host.
const ATTEMPTS = 3;
const PAUSE_MS = 10_000;
const MAX_TOKENS = 2000;

/** Spares the host's auth URL from a token that keeps failing. Tokens are named by their digests. */
export class FailureLimit {
  private readonly failures = new LRUCache<string, { count: number; error: unknown }>({
    max: MAX_TOKENS,
    ttl: PAUSE_MS,
    ttlResolution: 0,
    perf: { now: () => Date.now() },
  });

  /** Runs the check. After three failures it repeats the last error instead, until 10 s have passed. */
  async attempt<Result>(digest: string, check: () => Promise<Result>): Promise<Result> {
    const earlier = this.failures.get(digest);
    if (earlier && earlier.count >= ATTEMPTS) throw earlier.error;
    try {
      return await check();
    } catch (error) {
      this.failures.set(digest, { count: (earlier?.count ?? 0) + 1, error });
      throw error;
    }
  }
}
