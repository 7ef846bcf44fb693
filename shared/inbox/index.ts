export type { Family, Severity } from '../contract/constants.js';
export type {
  CategoryInfo,
  ListQuery,
  NotificationItem,
  NotificationPage,
  Preferences,
  ReadAllQuery,
  ReadAllResult,
  Target,
  Thread,
  TypeInfo,
  UndoResult,
  UnreadCount,
  UnreadSummary,
} from '../contract/http.js';
export { type ClientOptions, createClient, type InboxClient, InboxError, type Token } from './client.js';
export { BelfryBell } from './elements/bell.js';
export { BelfryCenter } from './elements/center.js';
export type { OpenEvent, QueryEvent } from './elements/events.js';
export { BelfryList } from './elements/list.js';
export { BelfryPreferences } from './elements/preferences.js';
export type { Messages } from './messages.js';
export type { FeedQuery, QueryInput } from './query.js';
export { createInbox } from './store/inbox.js';
export type { RouteBuilder } from './store/links.js';
export type {
  Feed,
  FeedOptions,
  FeedPlace,
  FeedState,
  Inbox,
  InboxOptions,
  InboxState,
  OpenOptions,
  OpenOutcome,
} from './store/types.js';

/** The name of a category of the server's catalog. */
export type Category = string;
/** A BCP 47 language tag. */
export type Locale = string;
/** The name of a target type of the server's catalog. */
export type TargetType = string;
