import type { Message, Published } from '../../contract/message.js';
import type { Queryable } from '../../postgres/client/database.js';

/** What the writer has recorded of an event. */
export interface Recorded {
  outcome: string;
  /** Null if release 0.1.0 recorded it. */
  published: Published | null;
  is_reminder: boolean | null;
  /** In milliseconds since the epoch; null once it has ended. */
  due_at: number | null;
}

// It names only the columns that a channel's login is granted, and so none of an event's bytes.
const LOOK_UP_OUTCOME = `
  SELECT outcome, is_reminder, round(date_part('epoch', due_at) * 1000) AS due_at, CASE WHEN published_at IS NOT NULL THEN
    json_build_object('at', extract(epoch FROM published_at) * 1000, 'seq', published_seq) END AS published
  FROM tb_event_outcome WHERE event_id = $1 AND digest = $2`;

/** Finds one content of an event; undefined if the writer has not come to it yet. */
export async function lookUpOutcome(database: Queryable, { event_id, digest }: Message): Promise<Recorded | undefined> {
  const [recorded] = await database.query<Recorded>(LOOK_UP_OUTCOME, [event_id, digest]);
  return recorded;
}
