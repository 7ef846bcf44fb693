import { Gauge, type Registry } from 'prom-client';
import type { ConsumerStatus, StreamStatus } from './broker.js';
import { type OutboxStatus, secondsSince } from './database.js';
import type { Status } from './status.js';

type Value = number | boolean | null;
type Samples = (status: Status) => [labels: Record<string, string>, value: Value][];

const single =
  (value: (status: Status) => Value): Samples =>
  (status) => [[{}, value(status)]];

const perOutbox =
  (value: (outbox: OutboxStatus) => Value): Samples =>
  ({ outboxes }) =>
    outboxes.map((outbox) => [{ outbox: outbox.name, outbox_id: outbox.id }, value(outbox)]);

const ofConsumer = (value: (consumer: ConsumerStatus) => Value): Samples =>
  single(({ consumer }) => ('error' in consumer ? null : value(consumer)));

const ofStream = (value: (stream: StreamStatus) => Value): Samples =>
  single(({ stream }) => ('error' in stream ? null : value(stream)));

const GAUGES: Record<string, [help: string, samples: Samples]> = {
  belfry_outbox_backlog: ['Rows in the outbox.', perOutbox((outbox) => outbox.backlog)],
  belfry_outbox_oldest_age_seconds: ['Age of its oldest row.', perOutbox((outbox) => outbox.oldest_age_seconds)],
  belfry_relay_heartbeat_age_seconds: [
    'Time since its relay was heard from; infinite if none has ever run.',
    perOutbox((outbox) => outbox.heartbeat_age_seconds ?? Infinity),
  ],
  belfry_consumer_lag: ['Messages that no writer has been given yet.', ofConsumer((consumer) => consumer.lag)],
  belfry_consumer_ack_pending: [
    'Messages given to a writer and not acknowledged.',
    ofConsumer((consumer) => consumer.ack_pending),
  ],
  belfry_consumer_paused: ['Is 1 while the consumer is paused.', ofConsumer((consumer) => consumer.paused)],
  belfry_consumer_filtered: [
    'Is 1 while a filter on the consumer delays events.',
    ofConsumer((consumer) => consumer.filter.length > 0),
  ],
  belfry_stream_oldest_age_seconds: [
    "Age of the stream's oldest message.",
    ofStream((stream) => stream.oldest_age_seconds),
  ],
  belfry_stream_max_age_seconds: [
    'How long the stream is meant to keep a message; 0 for ever.',
    ofStream((stream) => stream.max_age_seconds),
  ],
  belfry_stream_usage_ratio: ["Share of the stream's size limit that is used.", ofStream((stream) => stream.usage)],
  belfry_events_retrying: ['Events that failed and wait for another attempt.', single((status) => status.retrying)],
  belfry_events_waiting: [
    'Events that wait on purpose: scheduled, held, or queued in the background.',
    ({ waiting }) => (['scheduled', 'held', 'queued'] as const).map((state) => [{ state }, waiting[state]]),
  ],
  belfry_queue_oldest_age_seconds: [
    'For how long the oldest queued event has been due.',
    single(({ waiting }) => waiting.queued_age_seconds),
  ],
  belfry_queue_stuck: ['Is 1 while the queued events are old and do not move.', single(({ waiting }) => waiting.stuck)],
  belfry_hold_age_seconds: [
    'For how long a type has been held.',
    ({ holds }) => holds.map(({ type, held_at }) => [{ type }, secondsSince(held_at, new Date())]),
  ],
  belfry_dead_letters: ['Dead letters that wait to be replayed or discarded.', single((status) => status.dead_letters)],
  belfry_no_recipient_events: [
    'Events of the last 24 hours that reached nobody and have not been replayed.',
    ({ no_recipient }) => Object.entries(no_recipient).map(([cause, events]) => [{ cause }, events]),
  ],
  belfry_database_recovering: [
    'Is 1 from a restart or replacement of the database until it has been compared with the stream.',
    single((status) => status.recovering),
  ],
  belfry_database_rewind_timestamp_seconds: [
    'When the database was last found to have gone back in time; 0 if never.',
    single(({ rewind }) => (rewind ? Date.parse(rewind.noticed_at) / 1000 : 0)),
  ],
};

/** Exposes the status as gauges, read at each scrape. A figure that cannot be read is absent, never stale. */
export function exposeStatus(registry: Registry, readStatus: () => Promise<Status>): void {
  for (const [name, [help, samples]] of Object.entries(GAUGES)) {
    new Gauge({
      name,
      help,
      labelNames: ['outbox', 'outbox_id', 'cause', 'state', 'type'],
      registers: [registry],
      async collect(): Promise<void> {
        const status = await readStatus().catch(() => undefined);
        this.reset();
        for (const [labels, value] of status ? samples(status) : []) {
          if (value !== null) this.set(labels, Number(value));
        }
      },
    });
  }
}
