/** The header by which JetStream drops a repeated message. */
export const MESSAGE_ID_HEADER = 'Nats-Msg-Id';

/** The outbox row that a message came from. Only someone who has read the row or the message knows its `uid`. */
export interface Origin {
  outboxId: string;
  rowId: number;
  uid: string;
  /** When the row was written, in milliseconds since the epoch. */
  createdAt: number;
}

const RELAYED = /^([0-9a-f]{16}):([0-9]{1,15}):([0-9a-f]{32}):([0-9]{1,15}):[0-9]{1,4}:[0-9]+$/;

/** A row keeps its message id until it is found lost, so JetStream drops a repeat but takes a replacement. */
export function formatMessageId(origin: Origin, passed: number, republished: number): string {
  return `${origin.outboxId}:${origin.rowId}:${origin.uid}:${origin.createdAt}:${passed}:${republished}`;
}

/** The origin of a relayed message; undefined for one that was published directly. */
export function parseMessageId(id: string): Origin | undefined {
  const match = RELAYED.exec(id);
  if (!match) return undefined;
  const [, outboxId = '', rowId, uid = '', createdAt] = match;
  return { outboxId, rowId: Number(rowId), uid, createdAt: Number(createdAt) };
}
