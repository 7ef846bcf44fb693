import type { Bus } from '../nats/connection.js';
import { arrayParameter } from '../postgres/client/array-parameter.js';
import type { Queryable } from '../postgres/client/database.js';
import type { ServiceContext } from '../runtime/service.js';
import { pause } from '../runtime/time.js';
import type { Origin } from './message-id.js';
import { outboxTable } from './outbox.js';

// After a failover or a restore, a writer needs to know which rows an outbox still has. It looks that up itself in
// Belfry's own database, and asks the relay of an outbox in another database of the same server.

/** Long enough for a relay to start, as after the restart of a whole machine. */
const WAIT_LEASES = 12;
const TIMEOUT_MS = 1000;
const BETWEEN_TRIES_MS = 250;
/** Keeps a question well within any server's `max_payload`. */
const ROWS_PER_QUESTION = 1000;

/** An outbox row, as a message names it. */
export type RowName = Pick<Origin, 'rowId' | 'uid'>;

const subjectOf = (outboxId: string): string => `belfry.ops.outbox.${outboxId}`;

/** The UUIDs of the rows with these ids in a schema's outbox. An id alone proves nothing, since a restore reuses it. */
export async function findRows(database: Queryable, schema: string, rows: RowName[]): Promise<string[]> {
  // The sub-select hides the array's length, for which the planner would scan the whole table.
  const [found] = await database.query<{ uids: string | null }>(
    `SELECT string_agg(encode(uuid_send(uid), 'hex'), ',') AS uids
     FROM ${outboxTable(schema)} WHERE id = ANY ((SELECT $1::bigint[])::bigint[])`,
    [arrayParameter(rows.map((row) => row.rowId))],
  );
  return found?.uids?.split(',') ?? [];
}

/** A writer's questions to the relays. */
export class RelayQuestions {
  /** The outboxes whose relay did not answer. Asking again for every batch would hold up all other events. */
  private readonly silent = new Set<string>();

  constructor(
    private readonly context: ServiceContext,
    private readonly bus: Bus,
  ) {}

  /** As the function `findRows`, through the outbox's relay; undefined if none answers. */
  async findRows(outboxId: string, rows: RowName[]): Promise<string[] | undefined> {
    const { settings, stopping, log } = this.context;
    if (this.silent.has(outboxId)) return undefined;
    const giveUpAt = performance.now() + WAIT_LEASES * settings.get('LEASE_SECONDS') * 1000;
    while (performance.now() < giveUpAt) {
      stopping.throwIfAborted();
      const uids = await this.ask(outboxId, rows).catch(() => pause(BETWEEN_TRIES_MS));
      if (uids) return uids;
    }
    this.silent.add(outboxId);
    log.warn(
      { outbox_id: outboxId },
      "the outbox's relay does not answer, so its events wait until it publishes them again",
    );
    return undefined;
  }

  private async ask(outboxId: string, rows: RowName[]): Promise<string[]> {
    const connection = this.bus.require();
    const uids: string[] = [];
    for (let start = 0; start < rows.length; start += ROWS_PER_QUESTION) {
      const question = rows.slice(start, start + ROWS_PER_QUESTION).map(({ rowId, uid }) => ({ rowId, uid }));
      const answer = await connection.request(subjectOf(outboxId), JSON.stringify(question), { timeout: TIMEOUT_MS });
      uids.push(...answer.json<string[]>());
    }
    return uids;
  }
}

/** Answers those questions. `find` gives undefined for an outbox that this relay does not serve. */
export function answerForRows(
  bus: Bus,
  find: (outboxId: string, rows: RowName[]) => Promise<string[] | undefined>,
): void {
  bus.serve(subjectOf('*'), (request) => find(request.subject.slice(subjectOf('').length), request.json<RowName[]>()));
}
