import { isSystemType } from '../../../shared/catalog/interpret.js';
import { readMessage } from '../../../shared/contract/message.js';
import { renewalMs } from '../../../shared/runtime/time.js';
import type { Attempt } from '../attempt.js';
import type { Lease } from '../lease.js';
import { type DueEvent, findDueQueues, type Queue, readDue, readRelayedUpTo } from '../sql/take-due.js';
import type { Writer } from '../writer.js';

const POLL_MS = 500;
/** A queue's batches start small, since each event may be for thousands of people, and double while they fit. */
const FIRST_BATCH = 16;
const LARGEST_BATCH = 1000;

/** After one crash an event is tried alone, perhaps for a neighbour's fault. The next three are its own. */
const MAX_CRASHES = 4;
const KILLS_THE_WRITER = 'The writer died each time that it tried this event; look at the catalog entry for its type.';

function toAttempt(event: DueEvent, from: Attempt['from']): Attempt {
  const { event_id, digest, subject, payload, attempts, crashes, reason, written_up_to } = event;
  const message = Object.assign(readMessage(subject, payload), { event_id, digest });
  const published = { at: event.published_at, seq: event.published_seq };
  const written = written_up_to === null ? undefined : { upTo: written_up_to, rows: event.recipients };
  const attempt = { message, published, number: attempts + 1, crashes, from, written, isReminder: event.is_reminder };
  // What is unreadable stays so. Its first reason stands, since the relay saw the row as it was written.
  if ('reason' in message) return { ...attempt, message: { ...message, reason } };
  if (crashes < MAX_CRASHES) return attempt;
  return { ...attempt, message: { ...message, reason: KILLS_THE_WRITER }, number: attempts + crashes };
}

/**
 * Feeds a writer the events that wait in PostgreSQL, when they are due: retries, replays, reminders, bulk events and
 * released ones. The retries are one queue, and each type is another. Queues take turns of one batch. The writer is not
 * the stream's, so a live event need not wait for a batch of these.
 */
export class WaitingRoom {
  private turns: Queue[] = [];
  private readonly batchSizes = new Map<Queue, number>();
  private inHand = { ids: new Set<string>(), finished: Promise.resolve() };
  private dueAt = 0;
  /** If the last writer died, one of the events that it had in hand may be the cause. */
  private suspectsLeft: number;
  private readonly startedAt = performance.now();

  constructor(
    private readonly lease: Lease,
    private readonly writer: Writer,
  ) {
    this.suspectsLeft = lease.takeover.deaths > 0 ? LARGEST_BATCH : 0;
  }

  /** Milliseconds until the next turn. */
  get dueIn(): number {
    return Math.max(this.dueAt - performance.now(), 0);
  }

  /** Gives the next queue its turn, as far as the stream has been read. Its events go after the stream's writes so far. */
  async takeTurn(readUpTo: number, maxAttempts: number, streamWritten: Promise<void>): Promise<void> {
    const dueBy = Math.min(readUpTo, await this.relayedUpTo());
    if (this.turns.length === 0) this.turns = await findDueQueues(this.lease, dueBy);
    const queue = this.turns.shift();
    if (queue === undefined) {
      this.dueAt = performance.now() + POLL_MS;
      this.batchSizes.clear();
      if (dueBy === Infinity) this.suspectsLeft = 0;
      return this.allWritten();
    }
    const attempts = await this.read(queue, dueBy);
    await streamWritten;
    const { finished, left } = await this.writer.start(attempts, maxAttempts);
    finished.catch(() => undefined);
    const taken = attempts.filter((attempt) => !left.has(attempt));
    if (taken.length > 0) {
      this.batchSizes.set(queue, left.size > 0 ? taken.length : Math.min(taken.length * 2, LARGEST_BATCH));
    }
    await this.allWritten();
    this.inHand = { ids: new Set(taken.map(({ message }) => message.event_id)), finished };
  }

  /** Waits until the last turn's events have been written. */
  async allWritten(): Promise<void> {
    await this.inHand.finished;
    this.inHand.ids.clear();
  }

  /** The same, if these events of the stream must not pass them: one has the same id, or changes who gets a row. */
  async finishBefore(attempts: Attempt[]): Promise<void> {
    const { ids } = this.inHand;
    const mustWait = ({ message }: Attempt): boolean => ids.has(message.event_id) || isSystemType(message.type ?? '');
    if (ids.size > 0 && attempts.some(mustWait)) await this.allWritten();
  }

  /** After an outage, an outbox may still hold what cancels a reminder. So the relays get one lease to catch up. */
  private async relayedUpTo(): Promise<number> {
    const leaseMs = this.lease.seconds * 1000;
    if (performance.now() - this.startedAt > leaseMs) return Infinity;
    // The report of a relay that is at work may be a little old.
    return (await readRelayedUpTo(this.lease)) + 2 * renewalMs(this.lease.seconds);
  }

  /** A suspect comes alone, so that if it kills the writer, no other event shares the blame. */
  private async read(queue: Queue, dueBy: number): Promise<Attempt[]> {
    const limit = this.suspectsLeft > 0 ? 1 : (this.batchSizes.get(queue) ?? FIRST_BATCH);
    const events = await readDue(this.lease, queue, { dueBy, limit, inHand: [...this.inHand.ids] });
    const suspect = this.suspectsLeft > 0 ? events[0] : events.find(({ crashes }) => crashes > 0);
    const from = queue === null ? 'retries' : 'waiting';
    if (!suspect) return events.map((event) => toAttempt(event, from));
    this.suspectsLeft--;
    return [toAttempt({ ...suspect, crashes: Math.max(suspect.crashes, 1) }, from)];
  }
}
