import type { HttpBindings } from '@hono/node-server';
import type { RequestIdVariables } from 'hono/request-id';
import type { RecipientKind } from '../../../shared/contract/constants.js';
import type { ApiError } from '../api-error.js';

/** What Hono's context holds for a request. The access log reads the variables that were set on its way. */
export interface Env {
  Bindings: HttpBindings;
  Variables: RequestIdVariables & {
    corsHeaders?: Record<string, string>;
    recipientKind: RecipientKind;
    recipientId: string;
    notificationId?: string;
    failure?: ApiError;
  };
}
