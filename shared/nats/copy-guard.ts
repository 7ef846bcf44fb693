import { RequestError } from '@nats-io/transport-node';
import type { Queryable } from '../postgres/client/database.js';
import type { ServiceContext } from '../runtime/service.js';
import { pause } from '../runtime/time.js';
import type { Bus } from './connection.js';

const SUBJECT = 'belfry.ops.database';
const TIMEOUT_MS = 1000;
/** A service that is busy, or has lost its database for a moment, is asked again. */
const TRIES = 3;
/** Others must be silent or without a database for this many leases, so that a restart lets no copy in. */
const SILENT_LEASES = 3;

// A database that takes no writes, such as a former primary, is nobody's original.
const READ_INCARNATION = `
  SELECT CASE WHEN NOT current_setting('transaction_read_only')::boolean THEN belfry_incarnation() END AS incarnation`;

/** By what the others have. */
const REFUSALS = {
  'another database':
    'Another relay or writer on this NATS works with a different database, so this one may be a copy, such as staging. ' +
    'Give a copy a NATS of its own. If this database replaces the other, stop the services that use the other.',
  'no database':
    'Another relay or writer on this NATS cannot write to its database, so this one waits a moment, in case it is a copy.',
};

/**
 * Keeps a relay or a writer from working on a copy of the database, with the NATS of the original. One that starts asks
 * the others which database they have. Once admitted, it follows its own `DATABASE_URL` through any failover. One that
 * was admitted while others had no database goes on asking until they have one.
 */
export class CopyGuard {
  private isAdmitted = false;
  private isAnswering = false;
  /** What the others have, if that keeps this process from working. */
  private othersHave: keyof typeof REFUSALS | undefined;
  /** Since when no question has been answered with a database. */
  private silentSince: number | undefined;

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
    private readonly database: Queryable,
    private readonly onAdmitted: () => void,
  ) {
    context.readyWhen('DATABASE_URL', () => this.throwIfRefused());
  }

  /** Throws unless this process may work. */
  async admit(): Promise<void> {
    if (this.isAdmitted) return;
    // Only silence that was observed counts, so a try that fails starts it anew.
    const { silentSince = performance.now() } = this;
    this.silentSince = undefined;
    const own = await this.readIncarnation();
    const others = await this.ask();
    if (own && others) this.othersHave = others === own ? undefined : 'another database';
    if (own && others === null) this.othersHave ??= 'no database';
    // A known copy stays out through any outage of the original's database.
    if (others === undefined || this.othersHave === 'no database') {
      this.silentSince = silentSince;
      const silentMs = SILENT_LEASES * this.context.settings.get('LEASE_SECONDS') * 1000;
      if (performance.now() - silentSince >= silentMs) this.othersHave = undefined;
    }
    this.throwIfRefused();
    if (!own) throw new Error('The database is read-only, and Belfry needs the primary.');

    this.isAdmitted = true;
    if (others === null) void this.watchOthers();
    if (this.isAnswering) return;
    this.isAnswering = true;
    this.bus.serve(SUBJECT, async () => (this.isAdmitted ? this.readIncarnation().catch(() => null) : undefined));
    this.onAdmitted();
  }

  /** Takes the admission back if those that had no database come back with another one. */
  private async watchOthers(): Promise<void> {
    const { stopping } = this.context;
    for (let someHaveNone = true; someHaveNone && this.isAdmitted && !stopping.aborted; ) {
      try {
        const [own, answers] = [await this.readIncarnation(), await this.askAll()];
        someHaveNone = answers.includes(null);
        if (own && answers.some((answer) => answer && answer !== own)) {
          this.isAdmitted = false;
          this.othersHave = 'another database';
        }
      } catch {
        // The work itself reports an outage.
      }
      await pause(TIMEOUT_MS, stopping);
    }
  }

  /** The incarnation of everyone who answers in time, this process included. */
  private async askAll(): Promise<(string | null)[]> {
    const options = { strategy: 'timer', maxWait: TIMEOUT_MS } as const;
    const answers: (string | null)[] = [];
    for await (const reply of await this.bus.require().requestMany(SUBJECT, undefined, options)) {
      answers.push(reply.json());
    }
    return answers;
  }

  private throwIfRefused(): void {
    if (this.othersHave) throw new Error(REFUSALS[this.othersHave]);
  }

  /** The others' incarnation. Null if they cannot reach their database, and undefined if nobody answers. */
  private async ask(): Promise<string | null | undefined> {
    let answer: string | null | undefined;
    for (let tries = 0; tries < TRIES && !answer; tries++) {
      const request = this.bus.require().request(SUBJECT, undefined, { timeout: TIMEOUT_MS });
      try {
        answer = (await request).json<string | null>();
      } catch (error) {
        if (error instanceof RequestError && error.isNoResponders()) break;
      }
    }
    return answer;
  }

  private async readIncarnation(): Promise<string | null> {
    const deadline = { deadlineMs: TIMEOUT_MS * 0.8 };
    const [row] = await this.database.query<{ incarnation: string | null }>(READ_INCARNATION, [], deadline);
    return row?.incarnation ?? null;
  }
}
