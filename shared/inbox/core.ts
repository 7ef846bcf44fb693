// `belfry/inbox/core`: the client and the store. They need only `fetch` and timers, so they also run in React Native,
// in a worker and on a server.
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
export type { FeedQuery } from './query.js';
export type { Watchable } from './store/cell.js';
export type {
  Action,
  Feed,
  FeedOptions,
  FeedPlace,
  FeedState,
  OpenOptions,
  OpenOutcome,
} from './store/feed-types.js';
export { createInbox } from './store/inbox.js';
export type { RouteBuilder } from './store/links.js';
export type { Id, Inbox, InboxOptions, InboxState, TargetCounts } from './store/types.js';
export type { Token } from './tokens.js';
