import type { JetStreamManager } from '@nats-io/jetstream';
import { millis } from '@nats-io/transport-node';
import { CONSUMER_NAME, STREAM_NAME } from '../contract/constants.js';
import { consumerFilter } from '../nats/topology.js';
import { secondsSince } from './database.js';

/** How far the writers are behind the stream. */
export interface ConsumerStatus {
  /** Messages that no writer has been given yet. */
  lag: number;
  ack_pending: number;
  redelivered: number;
  /** Every message up to this sequence is acknowledged. */
  acknowledged_seq: number;
  paused: boolean;
  /** The subjects that someone has limited it to. Events on the others are late, and are not in the lag. */
  filter: string[];
}

/** How far back the stream reaches. */
export interface StreamStatus {
  messages: number;
  last_seq: number;
  oldest_age_seconds: number;
  /** How long it is meant to keep a message; 0 for ever. */
  max_age_seconds: number;
  /** How much of its limit on bytes or on messages is used, from 0 to 1. */
  usage: number;
}

/** Reads the state of the writers' consumer. */
export async function readConsumerStatus(api: JetStreamManager): Promise<ConsumerStatus> {
  const info = await api.consumers.info(STREAM_NAME, CONSUMER_NAME);
  return {
    lag: info.num_pending,
    ack_pending: info.num_ack_pending,
    redelivered: info.num_redelivered,
    acknowledged_seq: info.ack_floor.stream_seq,
    paused: info.paused ?? false,
    filter: consumerFilter(info),
  };
}

/** Reads the state of the stream. */
export async function readStreamStatus(api: JetStreamManager): Promise<StreamStatus> {
  const { config, state } = await api.streams.info(STREAM_NAME);
  const share = (used: number, limit: number): number => (limit > 0 ? used / limit : 0);
  return {
    messages: state.messages,
    last_seq: state.last_seq,
    oldest_age_seconds: state.messages > 0 ? secondsSince(state.first_ts, new Date()) : 0,
    max_age_seconds: millis(config.max_age) / 1000,
    usage: Math.max(share(state.bytes, config.max_bytes), share(state.messages, config.max_msgs)),
  };
}
