import type { StreamInfo } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import { recordFailures } from '../../shared/database/record-failures.js';
import { publish } from './publish.js';
import { Ration } from './ration.js';
import type { RelayParts } from './relay-parts.js';
import { type Outgoing, toMessage } from './row-message.js';
import { deleteRows } from './sql/delete-rows.js';
import { type Row, readRows } from './sql/read-rows.js';
import type { Unconfirmed } from './unconfirmed.js';

const BATCH_ROWS = 2000;
const BATCH_BYTES = 1024 * 1024;
const MAX_IN_FLIGHT = 10_000;

/** JetStream writes "no limit" as -1. */
const limit = (value: number): number => (value > 0 ? value : Infinity);

const changesDirectory = (row: Row): boolean => row.type?.startsWith('directory.') ?? false;

/** Moves the next batch of rows from the outbox into the stream. */
export class Forwarder {
  // A lower id can commit later, so the cursor is only a short cut, and the outbox is read from its start as often as
  // that is cheap. It is not while a long transaction keeps deleted rows from being vacuumed.
  private cursor = 0;
  private readonly rescan = new Ration(0.04);

  constructor(
    private readonly parts: RelayParts,
    private readonly unconfirmed: Unconfirmed,
  ) {}

  /** Makes the next batch start from the oldest row. */
  rewind(): void {
    this.rescan.reset();
  }

  /** Forwards one batch and returns its size. `outboxes` is how many share the stream. */
  async forward(connection: NatsConnection, stream: StreamInfo, outboxes: number): Promise<number> {
    // A full stream drops its oldest messages, so the unconfirmed ones of all outboxes together keep to half of it.
    const { max_bytes, max_msgs, max_msg_size } = stream.config;
    const rows = await this.read(
      Math.min(
        BATCH_ROWS,
        MAX_IN_FLIGHT - this.unconfirmed.inFlight.size,
        Math.ceil(limit(max_msgs) / 2 / outboxes) - this.unconfirmed.rows,
      ),
      Math.min(BATCH_BYTES, limit(max_bytes) / 2 / outboxes - this.unconfirmed.bytes),
    );
    const brokerLimit = Math.min(limit(max_bytes), limit(max_msg_size), connection.info?.max_payload ?? Infinity);
    try {
      const outgoing = await this.sift(rows, brokerLimit);
      if (outgoing.length > 0) await this.send(connection, stream.created, outgoing);
    } catch (error) {
      this.rewind();
      throw error;
    }
    return rows.length;
  }

  private async read(rows: number, bytes: number): Promise<Row[]> {
    if (rows <= 0 || bytes <= 0) return [];
    const fromStart = this.rescan.due;
    const after = fromStart ? 0 : this.cursor;
    const except: number[] = [];
    for (const row of this.unconfirmed.inFlight.values()) if (row.directory || row.id > after) except.push(row.id);
    const read = (): Promise<Row[]> => readRows(this.parts.outbox, { after, except, rows, bytes });
    const found = await (fromStart ? this.rescan.run(read, 5000) : read());
    // A directory event keeps its place, also among rows that committed late and that the cursor has skipped.
    if (found.some(changesDirectory)) {
      this.rewind();
      if (!fromStart) return this.read(rows, bytes);
    }
    const last = found.at(-1);
    if (last) this.cursor = last.id;
    return found;
  }

  /** Moves the rows that cannot be published to the dead letters, and returns the others. */
  private async sift(rows: Row[], brokerLimit: number): Promise<Outgoing[]> {
    const { context, database, outbox, metrics } = this.parts;
    const messages = rows.map((row) => toMessage(row, brokerLimit));
    const dead = rows.filter((_, index) => 'reason' in (messages[index] as object));
    if (dead.length > 0) {
      const recorded = await recordFailures(
        database,
        context,
        messages.filter((message) => 'reason' in message),
      );
      metrics.deadLettered.inc(recorded.length);
      await deleteRows(
        outbox,
        dead.map((row) => row.id),
        dead.map((row) => row.uid),
      );
    }
    return messages.filter((message) => 'row' in message);
  }

  private async send(connection: NatsConnection, streamCreated: string, batch: Outgoing[]): Promise<void> {
    const seq = await publish(connection, this.parts.outbox.id, batch);
    const publishedAt = performance.now();
    for (const { row } of batch) {
      const directory = changesDirectory(row);
      this.unconfirmed.add({ id: row.id, seq, streamCreated, bytes: row.bytes, directory, publishedAt });
      if (row.republished > 0)
        this.parts.context.log.warn({ event_id: row.event_id }, 'the event was lost, and is published again');
    }
    this.parts.metrics.published.inc(batch.length);
  }
}
