export type { Family, Severity } from '../contract/constants.js';
export type {
  CategoryInfo,
  CountsQuery,
  Filters,
  KeyCount,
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
export { type ClientOptions, createClient, type InboxClient, InboxError } from './client.js';
export type { OpenEvent, QueryEvent } from './controllers/events.js';
export { BelfryBell } from './elements/bell.js';
export { BelfryCenter, BelfryList, BelfryPreferences } from './elements/panels.js';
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
export type { Token } from './tokens.js';
