export type { Category, Family, Locale, Severity, TargetType } from '../contract/constants.js';
export type {
  ListQuery,
  NotificationItem,
  NotificationPage,
  ReadAllResult,
  Target,
  TypeInfo,
  UnreadCount,
  UnreadSummary,
} from '../contract/http.js';
export { type ClientOptions, createClient, type InboxClient, InboxError, type Token } from './client.js';
export { BelfryBell } from './elements/bell.js';
export { BelfryCenter } from './elements/center.js';
export type { OpenEvent } from './elements/feed-element.js';
export { BelfryList } from './elements/list.js';
export { createInbox } from './store/inbox.js';
export type { RouteBuilder } from './store/links.js';
export type { Feed, FeedQuery, FeedState, Inbox, InboxOptions, InboxState, OpenOutcome } from './store/types.js';
