// The entry `belfry/channel`: the writer's own recipients and text, for a consumer that sends SMS or e-mail.
export { InvalidEventError } from '../contract/errors.js';
export { type Channel, type ChannelOptions, createChannel, type Delivery } from './channel.js';
