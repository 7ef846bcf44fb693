// The entry `belfry/producer`. It takes the caller's own connections, and so loads no database or NATS library.
import { createProducer, type Producer } from './producer.js';

export { InvalidEventError } from '../contract/errors.js';
export type { AccessHandler, AccessOptions, AccessRequest } from './access.js';
export type { BelfryEvent } from './event.js';
export { createProducer, type OutboxOptions, type Producer } from './producer.js';
export { type RecordedEvent, type RecordingTransaction, recordingTransaction } from './recording.js';
export type { Adapter, RunSql, Transaction } from './transaction.js';

/** The functions of a `Producer` for the built-in catalog. */
export const { publish, publishAll, publishDirect, validate, answerAccess }: Producer = createProducer();
