import { millis } from '@nats-io/transport-node';
import type { Topology } from '../../shared/bus/topology.js';

/** What the broker holds, and how far the writers have come. */
export interface Position {
  /** Tells this stream from an earlier one of the same name. */
  streamCreated: string;
  firstSeq: number;
  lastSeq: number;
  /** No message up to here will be delivered again. */
  passedSeq: number;
}

const MIN_PATIENCE_MS = 120_000;

/** Works out how far the consumer has finished with the stream, which its ack floor alone does not always tell. */
export class PositionTracker {
  private mark = { consumer: '', at: 0, deliveredSeq: 0, finished: 0 };
  private longAgoSeq = 0;

  /** The position that goes with the latest topology. */
  observe({ stream, consumer }: Topology): Position {
    const { ack_wait = 0, max_deliver = 1 } = consumer.config;
    const deliveredSeq = consumer.delivered.stream_seq;
    const finished = consumer.delivered.consumer_seq - consumer.num_ack_pending;
    const now = performance.now();
    // A message that used up its deliveries can hold the ack floor for good. So whatever was delivered longer ago than
    // all deliveries last counts as passed too, if writers have finished anything since: blocked ones still hold it.
    const patience = Math.max(2 * millis(ack_wait) * max_deliver, MIN_PATIENCE_MS);
    const same = this.mark.consumer === consumer.created && this.mark.deliveredSeq <= deliveredSeq;
    if (!same || now - this.mark.at > patience) {
      if (!same) this.longAgoSeq = 0;
      else if (finished > this.mark.finished) this.longAgoSeq = this.mark.deliveredSeq;
      this.mark = { consumer: consumer.created, at: now, deliveredSeq, finished };
    }
    const acknowledgedSeq = consumer.num_ack_pending === 0 ? deliveredSeq : consumer.ack_floor.stream_seq;
    return {
      streamCreated: stream.created,
      firstSeq: stream.state.first_seq,
      lastSeq: stream.state.last_seq,
      passedSeq: Math.max(acknowledgedSeq, this.longAgoSeq),
    };
  }
}
