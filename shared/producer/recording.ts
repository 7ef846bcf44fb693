import type { Adapter } from './transaction.js';

/** A published event, as the writer would read it: a `Date` has become a string, for example. */
export interface RecordedEvent {
  event_id: string;
  type: string;
  data: Record<string, unknown>;
}

/** A transaction that keeps its events in memory. */
export interface RecordingTransaction extends Adapter {
  /** What was published, oldest first. */
  events: RecordedEvent[];
}

/** A `tx` for unit tests, which needs no database. Like a real one it takes any event: `validate` checks them. */
export function recordingTransaction(): RecordingTransaction {
  const events: RecordedEvent[] = [];
  return {
    events,
    async run(_text, values) {
      // `insertRows` binds three values for one event, and three arrays for many.
      const [ids, types, payloads] = values.map((column) => [column].flat()) as [string[], string[], string[]];
      for (const [index, event_id] of ids.entries()) {
        events.push({ event_id, type: types[index] as string, data: JSON.parse(payloads[index] as string) });
      }
    },
  };
}
