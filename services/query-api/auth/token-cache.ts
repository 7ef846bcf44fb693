import { LRUCache } from 'lru-cache';

/** About 40 MB when full, whatever the size of the tokens, since only their digests are kept. */
const MAX_TOKENS = 250_000;
const PURGE_EVERY_MS = 60_000;

/** The recipient ids of the tokens that were accepted lately, by each token's digest. */
export class TokenCache {
  // With `max` in place of `maxSize`, the library would allocate room for every entry at the start.
  private readonly ids = new LRUCache<string, string>({
    maxSize: MAX_TOKENS,
    sizeCalculation: () => 1,
    // A token expires by the wall clock, and to the millisecond.
    perf: { now: () => Date.now() },
    ttlResolution: 0,
  });

  constructor() {
    // Without this, expired tokens would fill the cache of even a small installation.
    setInterval(() => this.ids.purgeStale(), PURGE_EVERY_MS).unref();
  }

  /** The token's recipient, unless the token is unknown or due for a new check. */
  get(digest: string): string | undefined {
    return this.ids.get(digest);
  }

  /** Remembers a token until just before the given time, in milliseconds since 1970. */
  set(digest: string, recipientId: string, until: number): void {
    const start = Date.now();
    const ttl = until - start - 1;
    // To the library, a time to live of 0 means for ever.
    if (ttl > 0) this.ids.set(digest, recipientId, { start, ttl });
  }
}
