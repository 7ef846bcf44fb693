// The entry `belfry/channel`: recipients, text and unread rows, for a program that sends SMS or e-mail.
export { InvalidEventError } from '../contract/errors.js';
export { createChannel } from './channel.js';
export { NotDueError } from './errors.js';
export type { Channel, ChannelOptions, Delivery, Span, Unread, UnreadItem } from './types.js';
