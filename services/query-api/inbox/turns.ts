import { HTTP_LIMITS } from '../../../shared/contract/http-codes.js';
import { ApiError } from '../api-error.js';

/** Runs one recipient's statements one after another, so that however slow they are, they hold a single connection. */
export class Turns {
  private readonly queues = new Map<string, { last: Promise<unknown>; length: number }>();

  /** Runs `work` after the recipient's earlier work. If that fails so does this, without waiting as long again. */
  async take<Result>(recipientId: string, work: () => Promise<Result>): Promise<Result> {
    const queue = this.queues.get(recipientId) ?? { last: Promise.resolve(), length: 0 };
    if (queue.length >= HTTP_LIMITS.burst) throw new ApiError('rate_limited');
    const mine = queue.last.then(work);
    queue.last = mine;
    queue.length++;
    this.queues.set(recipientId, queue);
    try {
      return await mine;
    } finally {
      if (--queue.length === 0) this.queues.delete(recipientId);
    }
  }
}
