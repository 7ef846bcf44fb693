import { buildCatalog, type TeamCatalog } from '../catalog/catalog.js';
import { type AccessHandler, type AccessOptions, type NatsConnection, subscribeAccess } from './access.js';
import { type JetStream, sendDirect } from './direct.js';
import { encodeEvent } from './encode.js';
import type { BelfryEvent, NoCatalog, TargetTypeOf } from './event.js';
import { insertRows } from './outbox.js';
import type { Transaction } from './transaction.js';
import { createValidator } from './validate.js';

/** Where events are written. */
export interface OutboxOptions {
  /** The outbox's schema, as in `OUTBOX_SCHEMA`. The default is `public`, whatever the `search_path`. */
  schema?: string;
}

/** A business service's side of Belfry, typed from a catalog. It holds no connection. */
export interface Producer<Team extends TeamCatalog = NoCatalog> {
  /** Adds an event to the business transaction. Nothing in the event makes it fail: a bad one becomes a dead letter. */
  publish(tx: Transaction, event: BelfryEvent<Team>, options?: OutboxOptions): Promise<void>;
  /** As `publish`, for many events, in their order and with few statements. */
  publishAll(tx: Transaction, events: Iterable<BelfryEvent<Team>>, options?: OutboxOptions): Promise<void>;
  /** Sends an alert straight to the stream, outside any transaction. It throws if the stream did not store it. */
  publishDirect(jetStream: JetStream, event: BelfryEvent<Team>): Promise<void>;
  /** Throws an `InvalidEventError`, with the reason its dead letter would have, if the writer would refuse the event. */
  validate(event: unknown): void;
  /** Answers query-api's access checks for one target type, until the subscription that it returns is drained. */
  answerAccess<Subscription, Target extends TargetTypeOf<Team>>(
    connection: NatsConnection<Subscription>,
    targetType: Target,
    handler: AccessHandler<Target>,
    options?: AccessOptions,
  ): Subscription;
}

/** A producer that knows a team's catalog, or an outbox outside the `public` schema. */
export function createProducer<Team extends TeamCatalog = NoCatalog>({
  catalog,
  schema = 'public',
}: OutboxOptions & { catalog?: Team } = {}): Producer<Team> {
  let validator: ((event: unknown) => void) | undefined;
  const publishAll = async (tx: Transaction, events: Iterable<unknown>, options?: OutboxOptions): Promise<void> =>
    insertRows(tx, options?.schema ?? schema, [...events].map(encodeEvent));
  return {
    publish: (tx, event, options) => publishAll(tx, [event], options),
    publishAll,
    publishDirect: sendDirect,
    validate(event) {
      validator ??= createValidator(buildCatalog(catalog));
      validator(event);
    },
    answerAccess: subscribeAccess,
  };
}
