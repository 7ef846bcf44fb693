import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { UsageError } from '../../../shared/contract/errors.js';
import type { Outbox } from '../../../shared/outbox/outbox.js';
import { type DatabaseStatus, readDatabaseStatus } from '../../../shared/status/database.js';
import type { Operator } from '../operator.js';

/** Other events queue behind those of a sync, so no more wait than a writer applies in about a second. */
const MAX_WAITING = 20_000;
const POLL_MS = 50;
/** How long nothing may move while a service is silent, as it is during a restart, and while none is. */
const SILENT_PATIENCE_MS = 5000;
const PATIENCE_MS = 60_000;
const STATUS_POLL_MS = 500;
/** Numbers of one length keep the events' ids in order, which makes recording their outcomes faster. */
const NUMBER_DIGITS = 9;

/** The events do not move on. The message says why. */
export class StalledError extends UsageError {}

/** Publishes the events of one sync at the writer's pace, and waits for them. */
export class EventFeed {
  /** What the ids of the events begin with. */
  readonly prefix = `sync-${randomBytes(6).toString('hex')}-`;
  published = 0;
  /** How many of them have an outcome. */
  finished = 0;
  /** No row of this sync is left before this one. */
  private oldestRow = '0';

  constructor(
    private readonly operator: Operator,
    private readonly outbox: Outbox,
  ) {}

  /** Commits events to the outbox, once there is room for them. */
  async publish(type: string, events: object[]): Promise<void> {
    if (events.length === 0) return;
    if (this.published - this.finished > MAX_WAITING) await this.waitUntilLeft(MAX_WAITING);
    const rows = events.map((data, index) => ({
      event_id: this.prefix + String(this.published + index).padStart(NUMBER_DIGITS, '0'),
      type,
      data: JSON.stringify(data),
    }));
    // The sync is audited once, as a whole.
    await this.operator.publish(rows, async () => undefined);
    this.published += rows.length;
  }

  /** Waits until no more than this many of the events lack an outcome. */
  waitUntilLeft(most: number): Promise<void> {
    return this.waitForZero(async () => {
      const [oldest] = await this.outbox.database.query<{ id: string; event_id: string }>(
        `SELECT id, event_id FROM ${this.outbox.table} WHERE id >= $1 AND starts_with(event_id, $2) ORDER BY id LIMIT 1`,
        [this.oldestRow, this.prefix],
      );
      this.oldestRow = oldest?.id ?? this.oldestRow;
      this.finished = oldest ? Number(oldest.event_id.slice(this.prefix.length)) : this.published;
      return Math.max(this.published - this.finished - most, 0);
    });
  }

  /**
   * Waits for the changes that were published up to a time. Applied after the comparison, one with a higher version
   * would win over the file, although the file is newer.
   */
  async waitForChangesUpTo(time: Date): Promise<void> {
    const { database, table, id: ownId } = this.outbox;
    await this.waitForZero(async () => {
      const [earlier] = await database.query<{ count: number }>(
        `SELECT count(*)::float FROM ${table} WHERE type LIKE 'directory.%' AND created_at <= $1`,
        [time],
      );
      return earlier?.count ?? 0;
    });
    // Of another outbox, only the age of its oldest event is known, and only while its relay reports it.
    await this.waitForZero(async () => {
      const { outboxes } = await readDatabaseStatus(await this.operator.database());
      const secondsAgo = (Date.now() - time.getTime()) / 1000;
      const behind = outboxes.filter((each) => each.id !== ownId && (each.oldest_age_seconds ?? 0) > secondsAgo);
      return behind.reduce((sum, { backlog }) => sum + (backlog ?? 0), 0);
    }, STATUS_POLL_MS);
  }

  /** Polls a count for as long as it changes. */
  private async waitForZero(count: () => Promise<number>, pollMs = POLL_MS): Promise<void> {
    let [previous, movedAt] = [0, 0];
    for (let left = await count(); left > 0; left = await count()) {
      if (left !== previous) [previous, movedAt] = [left, performance.now()];
      const stillMs = performance.now() - movedAt;
      if (stillMs < SILENT_PATIENCE_MS) {
        await sleep(pollMs);
        continue;
      }
      const silent = this.findSilent(await readDatabaseStatus(await this.operator.database()));
      if (silent.length > 0) throw new StalledError(silent.join(' '));
      if (stillMs > PATIENCE_MS) throw new StalledError('No event has moved for a minute; see "belfry status".');
      await sleep(STATUS_POLL_MS);
    }
  }

  private findSilent({ outboxes, writers }: DatabaseStatus): string[] {
    const hasRelay = outboxes.some(({ id, relay }) => id === this.outbox.id && relay === 'alive');
    return [
      ...(hasRelay ? [] : [`No relay serves the outbox ${this.outbox.name}.`]),
      ...(writers.state === 'alive' ? [] : ['No writer is at work.']),
    ];
  }
}
