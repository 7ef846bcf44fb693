import { DatabaseUnavailableError } from '../../../shared/database/errors.js';
import { ApiError } from '../api-error.js';

// A queue that is both this long and this old refuses newcomers at once.
const BACKLOG = { length: 64, ageMs: 1000 };
const MAX_WAIT_MS = 4000;
// So few requests are not worth two statements.
const UNDIVIDED = 16;

interface Waiter<Request, Answer> {
  request: Request;
  since: number;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** How many statements a lane runs at a time, and how many requests one of them answers. */
export interface LaneWidth {
  statements: number;
  batch: number;
}

/**
 * A bounded queue in front of one kind of statement. Requests that wait at the same moment are answered together. None
 * joins a statement that has been sent, so each sees everything that was committed before it came.
 */
export class Lane<Request, Answer> {
  private readonly waiting: Waiter<Request, Answer>[] = [];
  private running = 0;
  private scheduled = false;
  private expiry: NodeJS.Timeout | undefined;

  /** `answer` gives one answer for each request, in their order. */
  constructor(
    private readonly width: LaneWidth,
    private readonly answer: (requests: Request[]) => Promise<Answer[]>,
  ) {}

  /** Waits for the request's turn and its answer. The wait for a turn is bounded; a slow statement is not cut off. */
  ask(request: Request): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const since = performance.now();
      if (this.waiting.length >= BACKLOG.length && since - (this.waiting[0]?.since ?? since) > BACKLOG.ageMs) {
        return reject(new ApiError('overloaded'));
      }
      this.waiting.push({ request, since, resolve, reject });
      this.expiry ??= setTimeout(() => this.expire(), MAX_WAIT_MS).unref();
      this.schedule();
    });
  }

  /** Sends once this turn of the event loop has read every request that is ready. */
  private schedule(): void {
    if (this.scheduled || this.running >= this.width.statements || this.waiting.length === 0) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.dispatch();
    });
  }

  private dispatch(): void {
    while (this.running < this.width.statements && this.waiting.length > 0) {
      // If a whole burst went in one statement, this process and PostgreSQL would take turns to be idle.
      const share = Math.max(Math.ceil(this.waiting.length / 2), UNDIVIDED);
      void this.send(this.waiting.splice(0, Math.min(share, this.width.batch)));
    }
  }

  private async send(batch: Waiter<Request, Answer>[]): Promise<void> {
    this.running++;
    try {
      const answers = await this.answer(batch.map((waiter) => waiter.request));
      // The next statement leaves first, so that PostgreSQL works on it while these answers are written.
      setImmediate(() => {
        for (const [i, waiter] of batch.entries()) waiter.resolve(answers[i] as Answer);
      });
    } catch (error) {
      // If the server is gone, those behind would only wait as long again to learn the same.
      const behind = error instanceof DatabaseUnavailableError && !error.code ? this.waiting.splice(0) : [];
      for (const waiter of [...batch, ...behind]) waiter.reject(error);
    }
    this.running--;
    this.dispatch();
  }

  private expire(): void {
    const left = (): number => (this.waiting[0]?.since ?? Infinity) + MAX_WAIT_MS - performance.now();
    while (left() <= 0) this.waiting.shift()?.reject(new ApiError('overloaded'));
    this.expiry = this.waiting.length > 0 ? setTimeout(() => this.expire(), left()).unref() : undefined;
  }
}
