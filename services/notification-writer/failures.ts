import type { Whereabouts } from '../../shared/catalog/interpret.js';
import { TimeLimitError } from '../../shared/catalog/time-limit.js';
import { InvalidEventError } from '../../shared/contract/errors.js';
import type { Failure } from '../../shared/postgres/record-failures.js';
import type { Attempt } from './attempt.js';

/** How often a failing event is tried, and how far apart. */
export interface RetryPolicy {
  maxAttempts: number;
  /** Seconds after the first failure, the second, and so on. The last one repeats. */
  delays: readonly number[];
}

const NEVER_RETURNS = 'The catalog entry did not finish in time; look for a loop in it.';
const UNEXPECTED = "The writer failed to read the event; its log has the error's stack.";

function reasonOf(error: unknown): string {
  if (error instanceof InvalidEventError) return error.message;
  return error instanceof TimeLimitError ? NEVER_RETURNS : UNEXPECTED;
}

/** Collects the events of a batch that fail, at any step. */
export class Failures {
  readonly all: Failure[] = [];

  constructor(private readonly policy: RetryPolicy) {}

  /** Notes a failure, and decides whether the event is tried again. */
  add({ message, published, number }: Attempt, error: unknown, about?: Whereabouts): void {
    const { maxAttempts, delays } = this.policy;
    // What is unreadable stays so, and each attempt at an entry that loops holds up every other event.
    const isFinal = 'reason' in message || error instanceof TimeLimitError || number >= maxAttempts;
    this.all.push({
      message,
      published,
      reason: reasonOf(error),
      thrown: error instanceof InvalidEventError ? error.cause : error,
      attempts: number,
      retryIn: isFinal ? undefined : (delays[number - 1] ?? delays.at(-1)),
      about,
    });
  }
}
