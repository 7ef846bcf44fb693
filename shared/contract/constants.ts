// This file imports nothing and computes nothing, so that a browser bundle can take only what it uses.

/** Whose inbox a row belongs to: a back-office account or a personal customer. */
export const RECIPIENT_KINDS = ['account', 'personal_customer'] as const;
export type RecipientKind = (typeof RECIPIENT_KINDS)[number];

/** From the least to the most urgent. */
export const SEVERITIES = ['info', 'warning', 'error', 'critical'] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Target ids and keys can hold neither a URL nor a path. */
export const TARGET_ID_PATTERN = /^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,127}$/;

/** An event type becomes part of a NATS subject: dot-separated words, with no space or wildcard. */
export const EVENT_TYPE_PATTERN = /^(?=.{1,100}$)[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)*$/;

/** What the outbox's schema may be called. Such a name is safe between double quotes in SQL. */
export const SCHEMA_NAME_PATTERN = /^[A-Za-z_][\w-]{0,62}$/;

/** Where each family of routes is mounted. */
export const FAMILY_PATHS = { admin: '/api/admin/notifications', customer: '/api/c/v1/notifications' } as const;
export type Family = keyof typeof FAMILY_PATHS;

/** Days for which an event that reached nobody can be replayed. */
export const NO_RECIPIENT_REPLAY_DAYS = 30;

/** The version of an erased person's snapshot. It is higher than any that an event can carry. */
export const ERASED_VERSION = 9_007_199_254_740_992;

/** Bounds on what producers send and on what is stored. Lengths count code points. */
export const LIMITS = {
  eventBytes: 262_144,
  eventDepth: 64,
  eventIdLength: 200,
  namedIds: 1000,
  recipientIdLength: 128,
  titleLength: 200,
  bodyLength: 2000,
  detailsValues: 16,
  detailsBytes: 1024,
  reminderDays: 400,
} as const;

/** An event of type T travels on this prefix followed by T. */
export const EVENT_SUBJECT_PREFIX = 'belfry.events.';

/** The type of a relay's notice that a row of its outbox is a dead letter. */
export const DEAD_LETTER_TYPE = 'belfry.dead_letter';

/** What the ids of the withdrawals and erasures that operators' commands publish start with. */
export const OPERATOR_EVENT_PREFIX = 'belfry-operator-';

/** Access checks for target type T are asked on this prefix followed by T. */
export const ACCESS_SUBJECT_PREFIX = 'belfry.access.';

/** The JetStream stream that holds every event. */
export const STREAM_NAME = 'BELFRY_EVENTS';

/** The durable consumer from which notifications are written. */
export const CONSUMER_NAME = 'notification-writer';

/** What a badge shows for an unread count. */
export function displayCount(count: number): string {
  return count > 99 ? '99+' : String(count);
}
