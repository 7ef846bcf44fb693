import { randomUUID } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import type { RecipientKind } from '../../../shared/contract/constants.js';
import type { ApiError } from '../api-error.js';

const REQUEST_ID = /^[\w.:=-]{1,128}$/;

/** One request, and what is learnt about it on the way to its answer. `incoming` is absent if it could not be parsed. */
export class Exchange {
  readonly startedAt = performance.now();
  /** The caller's `X-Request-Id` if it is harmless in a header and a log, and otherwise a new one. */
  readonly id: string;
  /** The route as declared. The path as sent is the caller's text, and reaches neither a log nor a metric. */
  route = 'unmatched';
  recipientKind: RecipientKind | undefined;
  recipientId: string | undefined;
  notificationId: string | undefined;
  failure: ApiError | undefined;

  constructor(readonly incoming?: IncomingMessage) {
    const sent = incoming?.headers['x-request-id'];
    this.id = typeof sent === 'string' && REQUEST_ID.test(sent) ? sent : randomUUID();
  }
}
