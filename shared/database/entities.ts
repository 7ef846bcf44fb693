import { EventOutcome, OutboxReceipt, OutboxRelay, SkippedRecipient } from './entities/delivery.js';
import { DirectoryMember, DirectoryRecipient, DirectoryShop } from './entities/directory.js';
import { Notification, Preference, Withdrawal } from './entities/inbox.js';
import { AuditEvent, CategoryRetention, JanitorRun } from './entities/operations.js';
import { OutboxEvent, OutboxIdentity } from './entities/outbox.js';
import { DatabaseRewind, OutboxLocation, StreamCheckpoint } from './entities/recovery.js';

export * from './entities/delivery.js';
export * from './entities/directory.js';
export * from './entities/inbox.js';
export * from './entities/operations.js';
export * from './entities/outbox.js';
export * from './entities/recovery.js';

/** An entity for every table. The migrations define the tables, and say what their columns mean. */
export const ENTITIES = [
  Notification,
  Preference,
  Withdrawal,
  EventOutcome,
  SkippedRecipient,
  OutboxReceipt,
  OutboxRelay,
  DirectoryRecipient,
  DirectoryShop,
  DirectoryMember,
  AuditEvent,
  JanitorRun,
  CategoryRetention,
  OutboxEvent,
  OutboxIdentity,
  OutboxLocation,
  StreamCheckpoint,
  DatabaseRewind,
];
