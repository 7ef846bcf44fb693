import { Counter } from 'prom-client';
import type { Bus } from '../../shared/bus/connection.js';
import type { Database } from '../../shared/database/database.js';
import type { Outbox } from '../../shared/database/outbox.js';
import type { ServiceContext } from '../../shared/runtime/service.js';

/** What the relay counts. */
export interface RelayMetrics {
  published: Counter;
  republished: Counter<'cause'>;
  deadLettered: Counter;
}

/** What every part of the relay works with. */
export interface RelayParts {
  context: ServiceContext;
  /** Belfry's database, which need not be the outbox's. */
  database: Database;
  outbox: Outbox;
  bus: Bus;
  metrics: RelayMetrics;
}

/** Registers the relay's counters. */
export function createMetrics({ metrics }: ServiceContext): RelayMetrics {
  const counter = <Label extends string>(name: string, help: string, labelNames: Label[] = []): Counter<Label> =>
    new Counter({ name, help, labelNames, registers: [metrics] });
  const republished = counter('belfry_relay_republished_total', 'Events that the broker lost.', ['cause']);
  for (const cause of ['gone', 'passed']) republished.inc({ cause }, 0);
  return {
    published: counter('belfry_relay_published_total', 'Messages published to JetStream.'),
    republished,
    deadLettered: counter('belfry_relay_dead_lettered_total', 'Outbox rows that could not be published.'),
  };
}
