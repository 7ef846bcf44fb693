import type { StreamInfo } from '@nats-io/jetstream';

/** What the holder of the lease learnt at its last check. */
export interface StreamShare {
  stream: StreamInfo;
  /** How many outboxes feed the stream, this one included. */
  outboxes: number;
}

/** What a relay is doing. Its check, once a second, decides the next state. */
export type RelayState =
  /** It has not made a check yet, or the last one could not reach a server. */
  | { name: 'disconnected' }
  /** Another replica holds the lease. */
  | { name: 'standby' }
  /** It holds the lease and publishes. Rows may still be marked as published in a stream that no longer exists. */
  | ({ name: 'reconciling' } & StreamShare)
  /** It holds the lease and publishes. Every row that is marked as published belongs to the present stream. */
  | ({ name: 'relaying' } & StreamShare);

/** Every state's name. */
export const STATE_NAMES: RelayState['name'][] = ['disconnected', 'standby', 'reconciling', 'relaying'];

/** Whether the relay holds the lease in this state. */
export function holdsLease(state: RelayState): state is Extract<RelayState, StreamShare> {
  return state.name === 'reconciling' || state.name === 'relaying';
}
