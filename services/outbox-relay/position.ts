import { millis } from '@nats-io/transport-node';
import { acknowledgedSeq, type Topology } from '../../shared/nats/topology.js';

/** What the broker holds, and how far the writers have come. */
export interface Position {
  /** Tells this stream from an earlier one of the same name. */
  streamCreated: string;
  firstSeq: number;
  lastSeq: number;
  /** No message up to here will be delivered again. */
  finishedSeq: number;
}

const MIN_SAMPLE_INTERVAL_MS = 120_000;

/** Works out how far the consumer has finished with the stream, which its ack floor alone does not always tell. */
export class PositionTracker {
  private sample = { consumerCreated: '', at: 0, deliveredSeq: 0, finishedCount: 0 };
  /** Every message up to here has had time to use up its deliveries. */
  private exhaustedSeq = 0;

  /** The position that goes with the latest topology. */
  observe({ stream, consumer }: Topology): Position {
    const { ack_wait = 0, max_deliver = 1 } = consumer.config;
    const deliveredSeq = consumer.delivered.stream_seq;
    const finishedCount = consumer.delivered.consumer_seq - consumer.num_ack_pending;
    const now = performance.now();
    // A message that used up its deliveries can hold the ack floor for good. So whatever was delivered longer ago than
    // all deliveries last counts as finished too, if writers have finished anything since: blocked ones still hold it.
    const sampleInterval = Math.max(2 * millis(ack_wait) * max_deliver, MIN_SAMPLE_INTERVAL_MS);
    const sameConsumer = this.sample.consumerCreated === consumer.created && this.sample.deliveredSeq <= deliveredSeq;
    if (!sameConsumer || now - this.sample.at > sampleInterval) {
      if (!sameConsumer) this.exhaustedSeq = 0;
      else if (finishedCount > this.sample.finishedCount) this.exhaustedSeq = this.sample.deliveredSeq;
      this.sample = { consumerCreated: consumer.created, at: now, deliveredSeq, finishedCount };
    }
    return {
      streamCreated: stream.created,
      firstSeq: stream.state.first_seq,
      lastSeq: stream.state.last_seq,
      finishedSeq: Math.max(acknowledgedSeq(consumer), this.exhaustedSeq),
    };
  }
}
