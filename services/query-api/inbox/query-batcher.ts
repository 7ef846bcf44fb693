import { DatabaseUnavailableError } from '../../../shared/postgres/client/errors.js';
import { ApiError } from '../api-error.js';

/** How long a request waits for its statement to be sent, before it is refused. */
export const MAX_WAIT_MS = 4000;

// So few requests are not worth two statements.
const MIN_SPLIT_SIZE = 16;

interface Waiter<Request, Answer> {
  request: Request;
  since: number;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** How many statements run at a time, and how many requests one of them answers. */
export interface BatchLimits {
  concurrency: number;
  batchSize: number;
}

/**
 * Answers the requests that wait at the same moment with one statement. A request never joins a statement that has been
 * sent, so it sees everything that was committed before it came.
 */
export class QueryBatcher<Request, Answer> {
  private readonly waiting: Waiter<Request, Answer>[] = [];
  private running = 0;
  private scheduled = false;
  private expiry: NodeJS.Timeout | undefined;

  /** `query` gives one answer for each request, in their order. */
  constructor(
    private readonly limits: BatchLimits,
    private readonly query: (requests: Request[]) => Promise<Answer[]>,
  ) {}

  /** Gives the request's answer, or throws `overloaded` if it could not be sent within `MAX_WAIT_MS`. */
  ask(request: Request): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ request, since: performance.now(), resolve, reject });
      this.expiry ??= setTimeout(() => this.refuseExpired(), MAX_WAIT_MS).unref();
      this.schedule();
    });
  }

  /** Sends once this turn of the event loop has read every request that is ready. */
  private schedule(): void {
    if (this.scheduled || this.running >= this.limits.concurrency) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.dispatch();
    });
  }

  private dispatch(): void {
    while (this.running < this.limits.concurrency && this.waiting.length > 0) {
      // If a whole burst went in one statement, this process and PostgreSQL would take turns to be idle.
      const half = Math.max(Math.ceil(this.waiting.length / 2), MIN_SPLIT_SIZE);
      void this.send(this.waiting.splice(0, Math.min(half, this.limits.batchSize)));
    }
  }

  private async send(batch: Waiter<Request, Answer>[]): Promise<void> {
    this.running++;
    try {
      const answers = await this.query(batch.map((waiter) => waiter.request));
      // The next statement leaves first, so that PostgreSQL works on it while these answers are written.
      setImmediate(() => {
        for (const [i, waiter] of batch.entries()) waiter.resolve(answers[i] as Answer);
      });
    } catch (error) {
      // If the server did not answer at all, the waiting requests would only take as long again to learn the same.
      const serverIsGone = error instanceof DatabaseUnavailableError && !error.code;
      for (const waiter of [...batch, ...(serverIsGone ? this.waiting.splice(0) : [])]) waiter.reject(error);
    }
    this.running--;
    this.dispatch();
  }

  /** One timer serves the whole queue, since the oldest request is always the first. */
  private refuseExpired(): void {
    const timeLeft = (): number => (this.waiting[0]?.since ?? Infinity) + MAX_WAIT_MS - performance.now();
    while (timeLeft() <= 0) this.waiting.shift()?.reject(new ApiError('overloaded'));
    this.expiry = this.waiting.length > 0 ? setTimeout(() => this.refuseExpired(), timeLeft()).unref() : undefined;
  }
}
