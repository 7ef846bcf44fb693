import { ApiError } from '../api-error.js';

interface Job {
  recipientId: string;
  key: string | undefined;
  result: Promise<unknown>;
  start(): void;
}

/** How many statements run at a time, and how long one may wait to start. */
export interface QueueLimits {
  concurrency: number;
  maxWaitMs: number;
}

/**
 * Runs slow statements, one at a time for each recipient. However many a recipient asks for, they take one connection
 * and one of PostgreSQL's cores, and other recipients' statements pass them.
 */
export class PerRecipientQueue {
  /** Oldest first. */
  private readonly waiting = new Set<Job>();
  private readonly busyRecipients = new Set<string>();

  constructor(private readonly limits: QueueLimits) {}

  /**
   * Runs `work` in its turn, or throws `overloaded` if that does not come in time. If work with the same `key` is still
   * waiting for this recipient, its result is shared. Work that has started is never shared.
   */
  run<Result>(recipientId: string, work: () => Promise<Result>, key?: string): Promise<Result> {
    const twin = key && [...this.waiting].find((job) => job.recipientId === recipientId && job.key === key);
    if (twin) return twin.result as Promise<Result>;

    let start!: () => void;
    const turn = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting.delete(job);
        reject(new ApiError('overloaded'));
      }, this.limits.maxWaitMs);
      start = () => {
        clearTimeout(timer);
        resolve();
      };
    });
    const result = turn.then(() => work().finally(() => this.finish(recipientId)));
    const job: Job = { recipientId, key, result, start };
    this.waiting.add(job);
    this.startNext();
    return result;
  }

  private finish(recipientId: string): void {
    this.busyRecipients.delete(recipientId);
    this.startNext();
  }

  private startNext(): void {
    for (const job of this.waiting) {
      if (this.busyRecipients.size >= this.limits.concurrency) return;
      if (this.busyRecipients.has(job.recipientId)) continue;
      this.waiting.delete(job);
      this.busyRecipients.add(job.recipientId);
      job.start();
    }
  }
}
