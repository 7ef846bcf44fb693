import type { HttpBindings } from '@hono/node-server';
import type { ApiError } from '../api-error.js';
import type { Recipient } from '../inbox/family-scope.js';

/** What Hono's context holds for a request. The access log reads the variables that were set on its way. */
export interface Env {
  Bindings: HttpBindings;
  Variables: {
    requestId: string;
    corsHeaders?: Record<string, string>;
    /** Set once the token has been accepted. */
    recipient: Recipient;
    notificationId?: string;
    failure?: ApiError;
  };
}
