import { NoRespondersError, RequestError } from '@nats-io/transport-node';
import type { Queryable } from '../postgres/client/database.js';
import type { ServiceContext } from '../runtime/service.js';
import { pause } from '../runtime/time.js';
import type { Bus } from './connection.js';

const SUBJECT = 'belfry.ops.database';
const TIMEOUT_MS = 1000;
const WATCH_REST_MS = 500;
/** A service that is busy, or has lost its database for a moment, is asked again. */
const TRIES = 3;
/** Others must be silent or without a database for this many leases, so that a restart lets no copy in. */
const SILENT_LEASES = 3;

// A database that takes no writes, such as a former primary, is nobody's original.
const READ_INCARNATION = `
  SELECT CASE WHEN NOT current_setting('transaction_read_only')::boolean THEN belfry_incarnation() END AS incarnation`;

/** The others' incarnation. Null if they cannot reach their database, and undefined if nobody answers. */
type Answer = string | null | undefined;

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
 * the others which database they have, and goes on asking for as long as any of them has none. After that, it follows its
 * own `DATABASE_URL` through any failover.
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
    const others = await (this.othersHave === 'another database' ? this.askAll(own) : this.ask());
    if (own && others) this.othersHave = others === own ? undefined : 'another database';
    if (own && others === null) this.othersHave ??= 'no database';
    // A known copy stays out through any outage of the original's database.
    if (others === undefined || this.othersHave === 'no database') {
      this.silentSince = silentSince;
      if (this.isLongAgo(silentSince)) this.othersHave = undefined;
    }
    this.throwIfRefused();
    if (!own) throw new Error('The database is read-only, and Belfry needs the primary.');

    this.isAdmitted = true;
    void this.watchOthers();
    if (this.isAnswering) return;
    this.isAnswering = true;
    this.bus.serve(SUBJECT, async () => (this.isAdmitted ? this.readIncarnation().catch(() => null) : undefined));
    this.onAdmitted();
  }

  /**
   * Takes the admission back if another database turns up, until everyone has had one for a while. A process that loses
   * its own database stops watching, since it must not give way to a copy that gets in meanwhile.
   */
  private async watchOthers(): Promise<void> {
    const { stopping } = this.context;
    let [doubtedAt, ownMissed] = [performance.now(), 0];
    while (!this.isLongAgo(doubtedAt) && ownMissed < TRIES && !stopping.aborted) {
      const own = await this.readIncarnation().catch(() => null);
      ownMissed = own ? 0 : ownMissed + 1;
      const others = own && (await this.askAll(own).catch(() => null));
      if (!others) doubtedAt = performance.now();
      else if (others !== own) {
        this.isAdmitted = false;
        this.othersHave = 'another database';
        return;
      }
      await pause(WATCH_REST_MS, stopping);
    }
  }

  /** As `ask`, but it hears everyone. Another database outweighs none, and none outweighs this one. */
  private async askAll(own: string | null): Promise<Answer> {
    const replies = await this.bus
      .require()
      .requestMany(SUBJECT, undefined, { strategy: 'timer', maxWait: TIMEOUT_MS });
    const answers: (string | null)[] = [];
    try {
      for await (const reply of replies) answers.push(reply.json());
    } catch (error) {
      if (!(error instanceof NoRespondersError)) throw error;
    }
    return answers.find((answer) => answer && answer !== own) ?? (answers.includes(null) ? null : answers[0]);
  }

  private isLongAgo(time: number): boolean {
    return performance.now() - time >= SILENT_LEASES * this.context.settings.get('LEASE_SECONDS') * 1000;
  }

  private throwIfRefused(): void {
    if (this.othersHave) throw new Error(REFUSALS[this.othersHave]);
  }

  /** The first answer that names a database, which is all that a quick start waits for. */
  private async ask(): Promise<Answer> {
    let answer: Answer;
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
