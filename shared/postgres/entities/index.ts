import { DirectoryMember, DirectoryRecipient, DirectoryShop, ErasedTenant } from './directory.js';
import { Notification, Preference, Withdrawal } from './inbox.js';
import { AuditEvent, CategoryRetention, Hold, JanitorRun } from './operations.js';
import { OutboxEvent, OutboxIdentity } from './outbox.js';
import { EventOutcome, OutboxReceipt, OutboxRelay, ReplayableEvent, SkippedRecipient } from './outcomes.js';
import { DatabaseRewind, OutboxLocation, StreamCheckpoint } from './recovery.js';

export * from './directory.js';
export * from './inbox.js';
export * from './operations.js';
export * from './outbox.js';
export * from './outcomes.js';
export * from './recovery.js';

/** An entity for every table. The migrations define the tables, and say what their columns mean. */
export const ENTITIES = [
  Notification,
  Preference,
  Withdrawal,
  EventOutcome,
  ReplayableEvent,
  SkippedRecipient,
  OutboxReceipt,
  OutboxRelay,
  DirectoryRecipient,
  DirectoryShop,
  DirectoryMember,
  ErasedTenant,
  AuditEvent,
  Hold,
  JanitorRun,
  CategoryRetention,
  OutboxEvent,
  OutboxIdentity,
  OutboxLocation,
  StreamCheckpoint,
  DatabaseRewind,
];
