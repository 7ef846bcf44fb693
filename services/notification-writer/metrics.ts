import { Counter, Histogram, type Registry } from 'prom-client';
import type { Catalog } from '../../shared/catalog/catalog.js';
import { isDirectoryType } from '../../shared/catalog/directory.js';

/** What the writer counts. */
export class WriterMetrics {
  private readonly outcomes: Counter<'type' | 'outcome'>;
  private readonly latency: Histogram;

  constructor(
    registry: Registry,
    private readonly catalog: Catalog,
  ) {
    this.outcomes = new Counter({
      name: 'belfry_events_total',
      help: 'Attempts at events, by how they ended: delivered, no_recipient, retrying or dead_letter.',
      labelNames: ['type', 'outcome'],
      registers: [registry],
    });
    this.latency = new Histogram({
      name: 'belfry_commit_to_inbox_seconds',
      help: 'Time from publishing an event to its rows being readable, for events delivered at the first attempt.',
      buckets: [0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600],
      registers: [registry],
    });
  }

  /** Counts attempts. A type that the catalog lacks is a producer's text, which must not become a label. */
  count(outcome: string, types: (string | null)[]): void {
    const counts = new Map<string | null, number>();
    for (const type of types) counts.set(type, (counts.get(type) ?? 0) + 1);
    for (const [type, count] of counts) {
      const known = type !== null && (this.catalog.entries.has(type) || isDirectoryType(type));
      this.outcomes.inc({ type: known ? type : 'unknown', outcome }, count);
    }
  }

  /** Notes that events, published at these times, are readable now. */
  observeLatency(events: { publishedAt?: number }[]): void {
    const now = Date.now();
    for (const { publishedAt } of events) if (publishedAt) this.latency.observe(Math.max(now - publishedAt, 0) / 1000);
  }
}
