import { recordFailures } from '../../shared/postgres/record-failures.js';
import { DutyCycle } from './duty-cycle.js';
import { publish } from './publish.js';
import type { RelayParts } from './relay-parts.js';
import { type Outgoing, toMessage } from './row-message.js';
import { type Range, type Row, readBackgroundTypes, readRows } from './sql/read-rows.js';
import type { StreamShare } from './state.js';
import type { Unconfirmed } from './unconfirmed.js';

const BATCH_ROWS = 2000;
const BATCH_BYTES = 1024 * 1024;
const MAX_IN_FLIGHT = 10_000;
/** A smaller batch means that the relay has caught up. */
export const BUSY_BATCH = 100;
/** How far ahead it looks for rows that may pass a backlog of bulk or held ones. */
const LOOK_AHEAD_IDS = 1_000_000;

type Room = Pick<Range, 'rows' | 'bytes'>;

/** JetStream writes "no limit" as -1. */
const limit = (value: number): number => (value > 0 ? value : Infinity);

const changesDirectory = (row: Row): boolean => row.type?.startsWith('directory.') ?? false;

/** Such a row's time is that of its arrival in the stream, so it must not overtake the rest of its transaction. */
const isFromClockAhead = (row: Row): boolean => row.created_at > Date.now();

const fills = (room: Room, rows: Row[]): boolean =>
  rows.length >= room.rows || rows.reduce((sum, row) => sum + row.bytes, 0) >= room.bytes;

/** Moves the next batch of rows from the outbox into the stream. */
export class Forwarder {
  // A lower id can commit later, so the cursor is only a short cut, and the outbox is read from its start as often as
  // that is cheap. It is expensive while a long transaction keeps deleted rows from being vacuumed.
  private cursor = 0;
  private readonly rescan = new DutyCycle(0.04, 5000);
  private readonly lookAhead = new DutyCycle(0.15, 5000);
  private isBehind = false;

  constructor(
    private readonly parts: RelayParts,
    private readonly unconfirmed: Unconfirmed,
  ) {}

  /** Makes the next batch start from the oldest row. */
  restartFromOldest(): void {
    this.rescan.reset();
  }

  /** Forwards one batch and returns its size, or 'full' if no more may be unconfirmed. */
  async forward({ stream, outboxes }: StreamShare): Promise<number | 'full'> {
    const { unconfirmed } = this;
    const { max_bytes, max_msgs, max_msg_size } = stream.config;
    const maxPayload = this.parts.bus.require().info?.max_payload ?? Infinity;
    const brokerLimit = Math.min(limit(max_bytes), limit(max_msg_size), maxPayload);
    // A full stream drops its oldest messages, so the unconfirmed ones of all outboxes together keep to half of it.
    const rowsLeft = Math.ceil(limit(max_msgs) / 2 / outboxes) - unconfirmed.rows;
    const bytesLeft = limit(max_bytes) / 2 / outboxes - unconfirmed.bytes;
    const room = {
      rows: Math.min(BATCH_ROWS, MAX_IN_FLIGHT - unconfirmed.inFlight.size, rowsLeft),
      bytes: Math.min(BATCH_BYTES, bytesLeft),
    };
    if (room.rows <= 0 || room.bytes <= 0) return 'full';
    const passing = this.isBehind && this.lookAhead.due ? await this.lookAhead.run(() => this.readPassing(room)) : [];
    const rows = passing.length > 0 ? passing : await this.read(room);
    try {
      const outgoing = rows.map((row) => toMessage(row, brokerLimit));
      await this.recordDeadLetters(outgoing);
      if (outgoing.length > 0) await this.send(stream.created, outgoing);
    } catch (error) {
      this.restartFromOldest();
      throw error;
    }
    return rows.length;
  }

  /** The oldest rows that are neither bulk nor held. Their events' times still put them after the rows that they pass. */
  private async readPassing(room: Room): Promise<Row[]> {
    // The next batch is the backlog's, so that steady traffic cannot starve it.
    this.isBehind = false;
    const types = await readBackgroundTypes(this.parts.database);
    if (types.length === 0) return [];
    const passing = { types, upTo: this.cursor + LOOK_AHEAD_IDS };
    const found = await readRows(this.parts.outbox, {
      after: 0,
      except: [...this.unconfirmed.inFlight.keys()],
      ...room,
      passing,
    });
    const firstTooEarly = found.findIndex(isFromClockAhead);
    return firstTooEarly < 0 ? found : found.slice(0, firstTooEarly);
  }

  private async read(room: Room): Promise<Row[]> {
    const fromStart = this.rescan.due;
    const after = fromStart ? 0 : this.cursor;
    const except: number[] = [];
    for (const row of this.unconfirmed.inFlight.values()) {
      if (row.changesDirectory || row.id > after) except.push(row.id);
    }
    const read = (): Promise<Row[]> => readRows(this.parts.outbox, { after, except, ...room });
    const found = await (fromStart ? this.rescan.run(read) : read());
    // A directory event keeps its place, also among rows that committed late and that the cursor has skipped.
    const last = found.at(-1);
    if (found.some(changesDirectory) || (last && isFromClockAhead(last))) {
      this.restartFromOldest();
      if (!fromStart) return this.read(room);
    }
    if (last) this.cursor = last.id;
    this.isBehind = found.length >= BUSY_BATCH || fills(room, found);
    return found;
  }

  /** Stores the dead letters, with all of their bytes, before a writer can store what their notices have of them. */
  private async recordDeadLetters(batch: Outgoing[]): Promise<void> {
    const { context, database, metrics } = this.parts;
    const deadLetters = batch.map((message) => message.deadLetter).filter((failure) => failure !== undefined);
    metrics.deadLettered.inc((await recordFailures(database, context, deadLetters)).length);
  }

  private async send(streamCreated: string, batch: Outgoing[]): Promise<void> {
    const { context, bus, outbox, metrics } = this.parts;
    const seq = await publish(bus, outbox.id, batch);
    const publishedAt = performance.now();
    const arrivedAt = Date.now();
    for (const { row } of batch) {
      const { id, uid, bytes, event_id } = row;
      this.unconfirmed.add({
        id,
        uid,
        seq,
        streamCreated,
        arrivedAt,
        bytes,
        changesDirectory: changesDirectory(row),
        publishedAt,
      });
      if (row.republished > 0) context.log.warn({ event_id }, 'the event was lost, and is published again');
    }
    metrics.published.inc(batch.length);
  }
}
