import { createInbox, headers, type Msg, type NatsConnection } from '@nats-io/transport-node';
import { formatMessageId, MESSAGE_ID_HEADER } from '../../shared/bus/message-id.js';
import type { Outgoing } from './row-message.js';

const TIMEOUT_MS = 3000;

/** JetStream's answer to a batch. */
export interface Published {
  /** The stream sequence of each message, by its index; none for a message that was refused or not answered. */
  sequences: (number | undefined)[];
  /** Why some have none. */
  problem: string | undefined;
}

function readAck(reply: Msg): { seq?: number; error?: { description: string } } {
  try {
    return JSON.parse(reply.string());
  } catch {
    return { error: { description: 'no stream takes the subject' } };
  }
}

/** Publishes a batch and waits for the answers, all on one subscription: a request for each costs a tenth more. */
export function publish(connection: NatsConnection, outboxId: string, batch: Outgoing[]): Promise<Published> {
  return new Promise((resolve) => {
    const result: Published = { sequences: [], problem: undefined };
    const inbox = `${createInbox()}.`;
    let waiting = batch.length;
    const finish = (problem?: string): void => {
      clearTimeout(timer);
      replies.unsubscribe();
      resolve({ ...result, problem: result.problem ?? problem });
    };
    const replies = connection.subscribe(`${inbox}*`, {
      callback: (error, reply) => {
        if (error) return finish(error.message);
        const ack = readAck(reply);
        if (ack.error) result.problem = ack.error.description;
        else result.sequences[Number(reply.subject.slice(inbox.length))] = ack.seq;
        if (--waiting === 0) finish();
      },
    });
    const timer = setTimeout(finish, TIMEOUT_MS, 'no answer in time');
    batch.forEach(({ row, subject, payload }, index) => {
      const origin = { outboxId, rowId: row.id, uid: row.uid, createdAt: row.created_at, passed: row.passed };
      const header = headers();
      header.append(MESSAGE_ID_HEADER, formatMessageId(origin, row.republished));
      connection.publish(subject, payload, { reply: inbox + index, headers: header });
    });
  });
}
