import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';

/** The time in which a bucket regains one request. */
const REQUEST_MS = 1000 / HTTP_LIMITS.requestsPerSecond;
/** The time in which an empty bucket fills. */
const BURST_MS = REQUEST_MS * HTTP_LIMITS.burst;
/** Keeps a rounding error from refusing the last request of a burst. */
const ROUNDING_MS = REQUEST_MS / 2;

/** A token bucket for each recipient, kept as the time at which it is full again. */
export class RateLimit {
  private recent = new Map<string, number>();
  private older = new Map<string, number>();
  private rotateAt = 0;

  /** Counts a request, unless the recipient is over the limit. */
  admits(recipientId: string, now: number): boolean {
    if (now >= this.rotateAt) this.forgetFullBuckets(now);
    const wasFullAt = this.recent.get(recipientId) ?? this.older.get(recipientId) ?? now;
    const fullAt = Math.max(now, wasFullAt) + REQUEST_MS;
    if (fullAt - now > BURST_MS + ROUNDING_MS) return false;
    this.recent.set(recipientId, fullAt);
    return true;
  }

  /** A bucket that was not used since the last rotation has had the time to fill. */
  private forgetFullBuckets(now: number): void {
    this.older = this.recent;
    this.recent = new Map();
    this.rotateAt = now + BURST_MS;
  }
}
