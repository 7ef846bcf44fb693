/** The first two bytes of a digest choose its bucket. */
const BUCKETS = 2 ** 16;
const SLOTS_PER_BUCKET = 8;
const SLOTS = BUCKETS * SLOTS_PER_BUCKET;
/** How much of a digest is kept and compared. */
const KEPT_BYTES = 18;
/** After this a token's slot is free again, even if the token lasts for days. */
const MAX_AGE_MS = 5 * 60_000;

/** A bucket's slots are `BUCKETS` apart. So a few tokens touch only the start of each array, and take little memory. */
const firstSlotOf = (digest: string): number => digest.charCodeAt(0) * 256 + digest.charCodeAt(1);

/**
 * The holders of the tokens that were accepted lately, by each token's SHA-256 digest as a binary string.
 *
 * It is a hash table in flat arrays, outside the JavaScript heap but for the holders. `lru-cache` takes 43 MB of heap for
 * 200,000 tokens, and the garbage collector's headroom comes on top of that. Also, when more users poll in turn
 * than an LRU cache holds, every request misses. This table keeps those that it has.
 */
export class TokenCache {
  private readonly digests = Buffer.alloc(SLOTS * KEPT_BYTES);
  /** In milliseconds since 1970. A slot is free from that time. */
  private readonly validUntil = new Float64Array(SLOTS);
  private readonly holders: string[] = [];

  /** The token's holder, unless the token is unknown or due for a new check. */
  get(digest: string): string | undefined {
    const now = Date.now();
    for (let slot = firstSlotOf(digest); slot < SLOTS; slot += BUCKETS) {
      if (this.isInUse(slot, now) && this.holds(slot, digest)) return this.holders[slot];
    }
    return undefined;
  }

  /** Remembers a token that `get` did not know, until the given time at most. It does nothing if its bucket is full. */
  add(digest: string, holder: string, until: number): void {
    const now = Date.now();
    let slot = firstSlotOf(digest);
    while (slot < SLOTS && this.isInUse(slot, now)) slot += BUCKETS;
    if (slot >= SLOTS) return;
    this.digests.write(digest, slot * KEPT_BYTES, KEPT_BYTES, 'binary');
    this.validUntil[slot] = Math.min(until, now + MAX_AGE_MS);
    // A write far past its end would turn the array into a slow dictionary.
    if (slot >= this.holders.length) this.holders.length += BUCKETS;
    this.holders[slot] = holder;
  }

  private isInUse(slot: number, now: number): boolean {
    return now < (this.validUntil[slot] ?? 0);
  }

  private holds(slot: number, digest: string): boolean {
    for (let index = 0; index < KEPT_BYTES; index++) {
      if (this.digests[slot * KEPT_BYTES + index] !== digest.charCodeAt(index)) return false;
    }
    return true;
  }
}
