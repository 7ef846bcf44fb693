import { Gauge, type Registry } from 'prom-client';
import type { OutboxStatus } from '../database/status.js';
import type { Status } from './status.js';

type Sample = [labels: Record<string, string>, value: number | null];

/** Exposes the status as gauges, read at each scrape. A figure that cannot be read is absent, never stale. */
export function exposeStatus(registry: Registry, readStatus: () => Promise<Status>): void {
  const gauge = (name: string, help: string, samples: (status: Status) => Sample[]): unknown =>
    new Gauge({
      name,
      help,
      labelNames: ['outbox', 'outbox_id'],
      registers: [registry],
      async collect(): Promise<void> {
        const status = await readStatus().catch(() => undefined);
        this.reset();
        for (const [labels, value] of status ? samples(status) : []) if (value !== null) this.set(labels, value);
      },
    });
  const perOutbox = (name: string, help: string, value: (outbox: OutboxStatus) => number | null): unknown =>
    gauge(name, help, ({ outboxes }) => outboxes.map((it) => [{ outbox: it.name, outbox_id: it.id }, value(it)]));

  perOutbox('belfry_outbox_backlog', 'Rows in the outbox.', (outbox) => outbox.backlog);
  perOutbox('belfry_outbox_oldest_age_seconds', 'Age of its oldest row.', (outbox) => outbox.oldest_age_seconds);
  perOutbox(
    'belfry_relay_heartbeat_age_seconds',
    'Time since its relay was heard from.',
    (outbox) => outbox.heartbeat_age_seconds,
  );
  gauge('belfry_consumer_lag', 'Messages that no writer has been given yet.', ({ consumer }) =>
    'lag' in consumer ? [[{}, consumer.lag]] : [],
  );
  gauge('belfry_consumer_ack_pending', 'Messages given to a writer and not acknowledged.', ({ consumer }) =>
    'lag' in consumer ? [[{}, consumer.ack_pending]] : [],
  );
  gauge('belfry_events_retrying', 'Events that failed and wait for another attempt.', (status) => [
    [{}, status.retrying],
  ]);
  gauge('belfry_dead_letters', 'Dead letters that wait to be replayed or discarded.', (status) => [
    [{}, status.dead_letters],
  ]);
}
