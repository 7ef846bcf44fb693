import { jetstream } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import pg from 'pg';
import { pause } from '../../shared/runtime/time.js';
import type { TestDatabase } from '../support/database.js';
import { alert, lowBalance, refund, snapshot } from '../support/events.js';
import type { TestEvent } from '../support/stack.js';

/** A seeded source of whole numbers below a bound. */
export function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export const DIRECTORY = [
  snapshot('account', 'ops-1', { roles: ['ops'] }),
  snapshot('account', 'ops-2', { roles: ['ops'] }),
  snapshot('account', 'ops-off', { roles: ['ops'], enabled: false }),
  snapshot('shop', 'shop-1', { primary_account_id: 'owner', salesperson_id: 'seller' }),
];

/** An event with whom it must reach, worked out here and not by Belfry. Nobody means a dead letter. */
type Planned = [event: TestEvent, recipients: string[]];

/** Publishes as business services do, and keeps its own account of what was committed. */
export class Traffic {
  /** The recipients of every event that is known to be committed. */
  readonly committed = new Map<string, string[]>();
  readonly counts = { rolledBack: 0, repeated: 0, direct: 0 };
  private readonly inDoubt = new Map<number, Planned[]>();
  private readonly recent: Planned[] = [];
  private serial = 0;

  constructor(
    private readonly database: TestDatabase,
    private readonly random: (below: number) => number,
  ) {}

  /** Commits transactions on one connection, at about so many events a second, for as long as `going` says. */
  async runOutbox(perSecond: number, going: () => boolean): Promise<void> {
    while (going()) {
      const client = new pg.Client(this.database.url).on('error', () => undefined);
      try {
        await client.connect();
        while (going()) {
          const size = 1 + this.random(20);
          await Promise.all([this.transact(client, size), pause((1000 * size) / perSecond)]);
        }
      } catch {
        await pause(100);
      } finally {
        await client.end();
      }
    }
  }

  /** Publishes straight to JetStream, and repeats an event until it is acknowledged. */
  async runDirect(connection: NatsConnection, going: () => boolean): Promise<void> {
    const stream = jetstream(connection);
    while (going()) {
      const event = refund(`direct-${++this.counts.direct}`, 'direct');
      const send = () => stream.publish(`belfry.events.${event.type}`, JSON.stringify(event)).catch(() => pause(100));
      while (!(await send()));
      this.committed.set(event.event_id as string, ['direct']);
      await pause(5);
    }
  }

  /** A COMMIT that got no answer is settled by the business row that went with it. */
  async settleDoubts(): Promise<void> {
    const rows = await this.database.query('SELECT id FROM business WHERE id = ANY ($1)', [[...this.inDoubt.keys()]]);
    for (const { id } of rows) this.commit(id);
  }

  private plan(): Planned {
    const id = `event-${++this.serial}`;
    const [account, other] = [`a${this.random(500)}`, `b${this.random(500)}`];
    const kind = this.random(1000);
    const repeat = this.recent[this.random(this.recent.length)];
    if (kind < 30 && repeat) {
      this.counts.repeated++;
      return repeat;
    }
    if (kind < 32) return [{ event_id: id, type: 'refund.rejected', data: '[]' }, []];
    if (kind < 100) return [lowBalance(id, 'shop-1'), ['owner', 'seller']];
    if (kind < 150)
      return [alert(id, { account_ids: [account, 'ops-1'], roles: ['ops'] }), [account, 'ops-1', 'ops-2']];
    if (kind < 250) return [alert(id, { account_ids: [account, other, account, 'ops-off'] }), [account, other]];
    return [refund(id, account), [account]];
  }

  private async transact(client: pg.Client, size: number): Promise<void> {
    const planned = Array.from({ length: size }, () => this.plan());
    const id = ++this.serial;
    await client.query('BEGIN');
    await client.query('INSERT INTO business VALUES ($1)', [id]);
    await client.query(
      'SELECT belfry_publish(event_id, type, data) FROM json_to_recordset($1) AS event (event_id text, type text, data json)',
      [JSON.stringify(planned.map(([event]) => event))],
    );
    // Some commit late, behind rows with higher ids.
    if (this.random(20) === 0) await pause(100);
    if (this.random(10) === 0) {
      await client.query('ROLLBACK');
      this.counts.rolledBack += size;
      return;
    }
    this.inDoubt.set(id, planned);
    await client.query('COMMIT');
    this.commit(id);
  }

  private commit(id: number): void {
    for (const planned of this.inDoubt.get(id) ?? []) {
      this.committed.set(planned[0].event_id as string, planned[1]);
      this.recent[this.serial % 100] = planned;
    }
    this.inDoubt.delete(id);
  }
}

/** Compares what Belfry holds with what was committed. */
export async function reconcile(database: TestDatabase, committed: Map<string, string[]>) {
  const expected = new Set(
    [...committed].flatMap(([id, recipients]) =>
      (recipients.length > 0 ? recipients : ['(dead letter)']).map((recipient) => `${id} ${recipient}`),
    ),
  );
  const rows = await database.query(`
    SELECT event_id || ' ' || recipient_id AS key FROM tb_notification WHERE event_id NOT LIKE 'old-%'
    UNION ALL SELECT event_id || ' (dead letter)' FROM tb_audit_event WHERE action = 'event.dead_lettered'`);
  const found = new Set(rows.map((row) => row.key));
  const [outbox] = await database.query('SELECT count(*)::int FROM tb_outbox_event');
  return {
    lost: [...expected].filter((key) => !found.has(key)).length,
    duplicated: rows.length - found.size,
    extra: [...found].filter((key) => !expected.has(key)).length,
    outbox: outbox?.count,
  };
}
