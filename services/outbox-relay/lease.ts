import { randomUUID } from 'node:crypto';
import type { Backlog, Outbox } from '../../shared/outbox/outbox.js';
import type { Database } from '../../shared/postgres/client/database.js';
import { OutboxRelay } from '../../shared/postgres/entities/index.js';

/** What a replica writes with its heartbeat. */
export interface Heartbeat {
  outbox: Outbox;
  backlog: Backlog;
  /** The time of the stream's oldest message, if the broker answered. */
  streamOldestAt?: string;
}

/** An outbox's row in `tb_outbox_relay`, as its last holder wrote it. */
export interface LeaseRow {
  outbox_id: string;
  name: string;
  identity?: string | null;
  server?: string | null;
  backlog: number;
  heartbeat_at: Date;
  first_heartbeat_at: Date;
}

// One statement, and no ORM transaction: a replica that froze inside one would keep the others from taking over.
const WRITE_LEASE = `
  INSERT INTO tb_outbox_relay AS relay
    (outbox_id, name, identity, server, holder, leased_until, backlog, oldest_at, stream_oldest_at)
  VALUES ($1, $2, $3, $4, $5, now() + $6 * interval '1 second', $7, $8, $9)
  ON CONFLICT (outbox_id) DO UPDATE
    SET identity = excluded.identity, server = excluded.server, holder = excluded.holder,
      leased_until = excluded.leased_until, heartbeat_at = now(), backlog = excluded.backlog,
      oldest_at = excluded.oldest_at, stream_oldest_at = coalesce(excluded.stream_oldest_at, relay.stream_oldest_at)
    WHERE relay.holder = excluded.holder OR relay.leased_until <= now()
  RETURNING outbox_id`;

/** One replica's claim on an outbox. */
export class Lease {
  private readonly holder = randomUUID();

  constructor(
    private readonly database: Database,
    readonly seconds: number,
  ) {}

  /** Takes or renews the lease. It returns false if another replica has it. */
  renew(heartbeat: Heartbeat): Promise<boolean> {
    return this.write(heartbeat, this.seconds);
  }

  /** Leaves the lease to any other replica. The heartbeat is still written, unless another has taken it. */
  async release(heartbeat: Heartbeat): Promise<void> {
    await this.write(heartbeat, 0);
  }

  /** The rows of all outboxes. */
  readAll(): Promise<LeaseRow[]> {
    const fields = ['name', 'identity', 'server', 'backlog', 'heartbeat_at', 'first_heartbeat_at'] as const;
    return this.database.read((em) => em.findAll(OutboxRelay, { fields }));
  }

  private async write({ outbox, backlog, streamOldestAt }: Heartbeat, seconds: number): Promise<boolean> {
    const { id, name, identity, server } = outbox;
    const values = [id, name, identity, server, this.holder, seconds, backlog.rows, backlog.oldest_at, streamOldestAt];
    return (await this.database.query(WRITE_LEASE, values)).length > 0;
  }
}
