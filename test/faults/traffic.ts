import { jetstream } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import pg from 'pg';
import { pause } from '../../shared/runtime/time.js';
import type { TestDatabase } from '../support/database.js';
import { alert, lowBalance, membership, refund, resolution, snapshot, ticket, withdrawal } from '../support/events.js';
import type { TestEvent } from '../support/stack.js';

/** A seeded source of whole numbers below a bound. */
export function seeded(seed: number): (below: number) => number {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

/** A group that takes two parts to write. Some of its members are erased. */
const CROWD = Array.from({ length: 2600 }, (_, n) => `a${n}`);

const EVENTS_PER_CROWD = 2500;

const TICKET_TYPES = ['ticket.replied', 'ticket.due', 'ticket.reminder', 'ticket.survey'];

export const DIRECTORY = [
  ...CROWD.map((account_id) => membership('crowd', { account_id })),
  snapshot('account', 'ops-1', { roles: ['ops'] }),
  snapshot('account', 'ops-2', { roles: ['ops'] }),
  snapshot('account', 'ops-off', { roles: ['ops'], enabled: false }),
  snapshot('shop', 'shop-1', { primary_account_id: 'owner', salesperson_id: 'seller' }),
];

/** Who has muted `wallet.low_balance`. */
export const MUTING = 'seller';

/** Each publisher has a shop that the directory gets only at the end, so its events are retried and then replayed. */
export const lateShop = (publisher: number) => `late-${publisher}`;

/** Each publisher has tenants of its own, so that the order of their events is known. */
export const tenantOf = (publisher: number, random: (below: number) => number) => `org-${publisher}-${random(8)}`;

/** An event and what must come of it, worked out here and not by Belfry. */
export interface Planned {
  event: TestEvent;
  recipients: string[];
  deadLetter?: boolean;
  /** It puts this account into a role or takes it out; or it goes to that role, and so to them if they are in it. */
  teammate?: { id: string; becomes?: 'member' | 'removed' };
  /** Its place among the events of the one publisher who uses its target and tenant. */
  place?: number;
  /** What a selector may ask of a notification, besides its id, type and recipient. */
  about?: { target_type?: string; target_id: string; tenant?: string };
}

/** Publishes as business services do, and keeps its own account of what was committed. */
export class Traffic {
  readonly counts = { sent: 0, rolledBack: 0, repeated: 0, direct: 0, removals: 0, reminders: 0, crowds: 0 };
  /** Whether people join and leave roles. A lost message is published again after later ones, which changes the order. */
  changesRoles = true;
  /** The events of each transaction that was asked to commit, by the id of its business row, in each publisher's order. */
  private readonly transactions = new Map<number, Planned[]>();
  private readonly direct: Planned[] = [];
  private readonly recent: Planned[] = [];
  private serial = 0;

  constructor(
    private readonly database: TestDatabase,
    private readonly random: (below: number) => number,
  ) {}

  /** Commits transactions on one connection, at about so many events a second, for as long as `going` says. */
  async runOutbox(publisher: number, perSecond: number, going: () => boolean): Promise<void> {
    while (going()) {
      const client = new pg.Client(this.database.url).on('error', () => undefined);
      try {
        await client.connect();
        while (going()) {
          const size = 1 + this.random(20);
          await Promise.all([this.transact(client, publisher, size), pause((1000 * size) / perSecond)]);
        }
      } catch {
        await pause(100);
      } finally {
        await client.end();
      }
    }
  }

  /** Publishes straight to JetStream, and repeats an event until it is acknowledged. */
  async runDirect(connection: NatsConnection, perSecond: number, going: () => boolean): Promise<void> {
    const stream = jetstream(connection);
    while (going()) {
      const event = refund(`direct-${++this.counts.direct}`, 'direct');
      const send = () => stream.publish(`belfry.events.${event.type}`, JSON.stringify(event)).catch(() => pause(100));
      while (!(await send()));
      this.direct.push({ event, recipients: ['direct'] });
      await pause(1000 / perSecond);
    }
  }

  /** The events whose business row is there. A COMMIT may have got no answer, or have been undone by a restore. */
  async committed(): Promise<Planned[]> {
    const survived = new Set((await this.database.query('SELECT id FROM business')).map((row) => row.id));
    const transactions = [...this.transactions].filter(([id]) => survived.has(id));
    return [...new Set([...this.direct, ...transactions.flatMap(([, events]) => events)])];
  }

  private plan(publisher: number): Planned {
    const place = ++this.serial;
    const id = `event-${place}`;
    const [account, other] = [`a${this.random(500)}`, `b${this.random(500)}`];
    const kind = this.random(1000);
    const repeat = this.recent[this.random(this.recent.length)];
    if (this.counts.sent >= this.counts.crowds * EVENTS_PER_CROWD) {
      this.counts.crowds++;
      return { event: ticket(id, null, id, { group: 'crowd' }, 'ticket.survey'), recipients: CROWD };
    }
    if (kind < 30 && repeat) {
      this.counts.repeated++;
      return repeat;
    }
    if (kind < 32)
      return { event: { event_id: id, type: 'refund.rejected', data: '[]' }, recipients: [], deadLetter: true };
    if (kind < 100) return { event: lowBalance(id, 'shop-1'), recipients: ['owner', MUTING] };
    if (kind < 150) {
      const event = alert(id, { account_ids: [account, 'ops-1'], roles: ['ops'] });
      return { event, recipients: [account, 'ops-1', 'ops-2'] };
    }
    if (kind < 250) {
      return { event: alert(id, { account_ids: [account, other, account, 'ops-off'] }), recipients: [account, other] };
    }
    // Of an event that was published a little earlier, or will be a little later, by any publisher.
    if (kind < 270) {
      const event = this.anyAction()(id, { event_id: `event-${place - 200 + this.random(400)}`, ...this.maybeAgent() });
      return { event, recipients: [] };
    }
    // A refund is used for a while and then left, so that some of its events are never withdrawn.
    const target_id = `R${publisher}-${Math.floor(place / 400)}`;
    if (kind < 370) {
      return {
        event: refund(id, account, { refund_id: target_id }),
        recipients: [account],
        place,
        about: { target_id },
      };
    }
    if (kind < 385) return { event: withdrawal(id, { type: 'refund.rejected', target_id }), recipients: [], place };
    const shop = lateShop(publisher);
    if (kind < 390) return { event: lowBalance(id, shop), recipients: [MUTING], place, about: { target_id: shop } };
    if (kind < 391)
      return { event: withdrawal(id, { type: 'wallet.low_balance', target_id: shop }), recipients: [], place };
    if (kind >= 850) return { ...this.planForTicket(id, publisher, target_id), place };
    if (kind < 470 && this.changesRoles) return this.planForTeam(id, publisher, account);
    return { event: refund(id, account), recipients: [account] };
  }

  private anyAction() {
    return this.random(2) ? withdrawal : resolution;
  }

  private maybeAgent() {
    return this.random(3) ? {} : { account_id: `agent-${this.random(3)}` };
  }

  /** Several tenants have a ticket with this id, and so has a refund. Agents leave the tenants, and come back. */
  private planForTicket(id: string, publisher: number, target_id: string): Planned {
    const tenant = tenantOf(publisher, this.random);
    const type = TICKET_TYPES[this.random(TICKET_TYPES.length)];
    const kind = this.random(100);
    if (kind < 75) {
      const to = kind % 4 === 0 ? [`a${this.random(500)}`] : ['agent-0', `agent-${1 + this.random(2)}`];
      const about = { target_type: 'ticket', target_id, tenant: kind < 10 ? undefined : tenant };
      const remind_at = type === 'ticket.reminder' ? new Date(Date.now() + this.random(4000)) : undefined;
      if (remind_at) this.counts.reminders++;
      const event = ticket(id, about.tenant, target_id, { to, agent_name: 'Agent', remind_at }, type);
      return { event, recipients: to, about };
    }
    if (kind < 77) return { event: withdrawal(id, { tenant, account_id: `agent-${this.random(3)}` }), recipients: [] };
    const selector = {
      ...(this.random(2) ? { type } : { target_type: 'ticket' }),
      ...(this.random(4) ? { tenant } : { all_tenants: true }),
      ...this.maybeAgent(),
    };
    return { event: this.anyAction()(id, { target_id, ...selector }), recipients: [] };
  }

  /** Each publisher has a role of its own, which one person keeps joining and leaving. */
  private planForTeam(event_id: string, publisher: number, account: string): Planned {
    const [role, id] = [`team-${publisher}`, `teammate-${publisher}`];
    const kind = this.random(6);
    if (kind > 1) {
      const event = alert(event_id, { account_ids: [account], roles: [role] });
      return { event, recipients: [account], teammate: { id } };
    }
    const becomes = kind === 0 ? 'member' : 'removed';
    if (becomes === 'removed') this.counts.removals++;
    const event = snapshot('account', id, { version: this.serial, roles: becomes === 'member' ? [role] : [] });
    return { event, recipients: [], teammate: { id, becomes } };
  }

  private async transact(client: pg.Client, publisher: number, size: number): Promise<void> {
    const planned = Array.from({ length: size }, () => this.plan(publisher));
    const id = ++this.serial;
    await client.query('BEGIN');
    await client.query('INSERT INTO business VALUES ($1)', [id]);
    await client.query(
      'SELECT belfry_publish(event_id, type, data) FROM json_to_recordset($1) AS event (event_id text, type text, data json)',
      [JSON.stringify(planned.map(({ event }) => event))],
    );
    // Some commit late, behind rows with higher ids.
    if (this.random(20) === 0) await pause(100);
    if (this.random(10) === 0) {
      await client.query('ROLLBACK');
      this.counts.rolledBack += size;
      return;
    }
    this.transactions.set(id, planned);
    await client.query('COMMIT');
    this.counts.sent += size;
    // Published twice, an event would have two places.
    const repeatable = planned.findLast(({ place, teammate }) => !place && !teammate);
    if (repeatable) this.recent[this.serial % 100] = repeatable;
  }
}
