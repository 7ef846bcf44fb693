import { Counter, Gauge, Histogram, type Registry } from 'prom-client';
import type { Catalog } from '../../shared/catalog/catalog.js';
import { isSystemType } from '../../shared/catalog/interpret.js';
import type { Attempt, DirectoryEvent } from './attempt.js';

/** Shows whether this writer works or stands by. */
export function exposeDuty(registry: Registry, duty: { isWorking: boolean }): void {
  new Gauge({
    name: 'belfry_writer_working',
    help: 'Is 1 for the writer that holds the lease, and 0 for one that stands by.',
    registers: [registry],
    collect(): void {
      this.set(Number(duty.isWorking));
    },
  });
}

/** What the writer counts. */
export class WriterMetrics {
  private readonly outcomes: Counter<'type' | 'outcome'>;
  private readonly latency: Histogram;
  private readonly unusable: Counter<'field'>;

  constructor(
    registry: Registry,
    private readonly catalog: Catalog,
  ) {
    this.outcomes = new Counter({
      name: 'belfry_events_total',
      help: 'Attempts at events, by how they ended: delivered, no_recipient, waiting, cancelled, retrying or dead_letter.',
      labelNames: ['type', 'outcome'],
      registers: [registry],
    });
    this.latency = new Histogram({
      name: 'belfry_commit_to_inbox_seconds',
      help: 'Time from publishing an event to its rows being readable, for events delivered at the first attempt.',
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600],
      registers: [registry],
    });
    this.unusable = new Counter({
      name: 'belfry_directory_unusable_fields_total',
      help: 'Fields without which directory events were applied, such as an unknown time zone.',
      labelNames: ['field'],
      registers: [registry],
    });
    // A counter that starts at 0 lets Prometheus see its first increase.
    for (const field of ['locale', 'time_zone']) this.unusable.inc({ field }, 0);
  }

  /** Counts the unusable fields of directory events. */
  countUnusable(events: DirectoryEvent[]): void {
    for (const { unusable } of events.flatMap((event) => event.changes)) {
      if (unusable) for (const { field } of unusable) this.unusable.inc({ field });
    }
  }

  /** Counts attempts. A type that the catalog lacks is a producer's text, which must not become a label. */
  count(outcome: string, types: (string | null)[]): void {
    const counts = new Map<string | null, number>();
    for (const type of types) counts.set(type, (counts.get(type) ?? 0) + 1);
    for (const [type, count] of counts) {
      const known = type !== null && (this.catalog.entries.has(type) || isSystemType(type));
      this.outcomes.inc({ type: known ? type : 'unknown', outcome }, count);
    }
  }

  /** Counts attempts that have just given their events an outcome, and times the first attempts that delivered. */
  countFinished(outcome: string, attempts: Attempt[]): void {
    const types = attempts.map((attempt) => attempt.message.type);
    this.count(outcome, types);
    if (outcome !== 'delivered') return;
    const now = Date.now();
    for (const { message, published, from } of attempts) {
      const notifies = this.catalog.entries.has(message.type ?? '');
      if (from === 'stream' && notifies) this.latency.observe(Math.max(now - published.at, 0) / 1000);
    }
  }
}
