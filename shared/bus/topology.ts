import {
  AckPolicy,
  type ConsumerInfo,
  DeliverPolicy,
  JetStreamApiCodes,
  JetStreamApiError,
  type JetStreamManager,
  jetstreamManager,
  type StreamInfo,
} from '@nats-io/jetstream';
import { type NatsConnection, nanos } from '@nats-io/transport-node';
import { CONSUMER_NAME, EVENT_SUBJECT_PREFIX, STREAM_NAME } from '../contract/constants.js';

// Retention is by limits, the default, so that reading a message never removes it.
const STREAM = {
  name: STREAM_NAME,
  subjects: [`${EVENT_SUBJECT_PREFIX}>`],
  max_bytes: 1024 ** 3,
  max_age: nanos(7 * 24 * 3600 * 1000),
  // Long enough for a relay to take over from a dead one. The server keeps every id of the window in memory.
  duplicate_window: nanos(30_000),
};

const CONSUMER = {
  durable_name: CONSUMER_NAME,
  ack_policy: AckPolicy.Explicit,
  deliver_policy: DeliverPolicy.All,
  ack_wait: nanos(10_000),
  max_deliver: 5,
  // Each writer bounds its own pulls.
  max_ack_pending: -1,
};

/** Ample time for the server to remove the files of a full stream. */
const DELETION_MS = 5000;

/** The stream and the writer's consumer at one moment. The consumer was read first. */
export interface Topology {
  stream: StreamInfo;
  consumer: ConsumerInfo;
}

/** The JetStream API, with a time-out that is shorter than a relay's lease. */
export function manage(connection: NatsConnection): Promise<JetStreamManager> {
  return jetstreamManager(connection, { checkAPI: false, timeout: 2000 });
}

function orMissing(error: unknown): undefined {
  const missing: number[] = [JetStreamApiCodes.StreamNotFound, JetStreamApiCodes.ConsumerNotFound];
  if (error instanceof JetStreamApiError && missing.includes(error.code)) return undefined;
  throw error;
}

/** A server that lost its last writes leaves the consumer past the end of the stream, where it skips new messages. */
async function rewind(api: JetStreamManager, { config }: ConsumerInfo): Promise<ConsumerInfo> {
  const kept = { ...config, deliver_policy: DeliverPolicy.All, opt_start_seq: undefined, opt_start_time: undefined };
  await api.consumers.delete(STREAM_NAME, CONSUMER_NAME).catch(orMissing);
  // Another service may create it with the defaults in between.
  return api.consumers.add(STREAM_NAME, kept).catch(() => api.consumers.update(STREAM_NAME, CONSUMER_NAME, kept));
}

/** Keeps the stream and the writer's consumer in being, for one service. */
export class TopologyKeeper {
  private seen = false;
  private missingSince: number | undefined;

  constructor(private readonly replicas: number) {}

  /** Creates whatever is missing. It looks before it creates, since creating can overwrite an operator's edit. */
  async ensure(connection: NatsConnection): Promise<Topology> {
    const api = await manage(connection);
    const consumer = await api.consumers.info(STREAM_NAME, CONSUMER_NAME).catch(orMissing);
    const stream = (await api.streams.info(STREAM_NAME).catch(orMissing)) ?? (await this.createStream(api));
    this.seen = true;
    this.missingSince = undefined;
    if (consumer && consumer.delivered.stream_seq <= stream.state.last_seq) return { stream, consumer };
    const created = consumer ? await rewind(api, consumer) : await api.consumers.add(STREAM_NAME, CONSUMER);
    return { stream: await api.streams.info(STREAM_NAME), consumer: created };
  }

  /**
   * The server calls a stream missing before it has removed its folder. One that is created in between loses its files
   * with that folder, and then acknowledges messages that it can never deliver.
   */
  private createStream(api: JetStreamManager): Promise<StreamInfo> {
    this.missingSince ??= performance.now();
    if (this.seen && performance.now() - this.missingSince < DELETION_MS)
      throw new Error(`The stream ${STREAM_NAME} is gone, and will be created again in a few seconds.`);
    return api.streams.add({ ...STREAM, num_replicas: this.replicas });
  }
}
