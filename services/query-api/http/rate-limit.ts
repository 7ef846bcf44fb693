import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';

const COST_MS = 1000 / HTTP_LIMITS.requestsPerSecond;
const BURST_MS = COST_MS * HTTP_LIMITS.burst;

/** A token bucket for each recipient, kept as the time at which it is full again. */
export class RateLimit {
  private recent = new Map<string, number>();
  private older = new Map<string, number>();
  private rotateAt = 0;

  /** Counts a request, unless the recipient is over the limit. */
  admits(recipientId: string, now: number): boolean {
    // A bucket left alone for a whole period is full, and can be forgotten.
    if (now >= this.rotateAt) [this.older, this.recent, this.rotateAt] = [this.recent, new Map(), now + BURST_MS];
    const fullAt = Math.max(now, this.recent.get(recipientId) ?? this.older.get(recipientId) ?? 0) + COST_MS;
    if (fullAt - now > BURST_MS + COST_MS / 2) return false;
    this.recent.set(recipientId, fullAt);
    return true;
  }
}
