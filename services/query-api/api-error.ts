import { HTTPException } from 'hono/http-exception';
import { API_ERRORS, type ApiErrorName } from '../../shared/contract/http-codes.js';
import { DatabaseUnavailableError } from '../../shared/postgres/client/errors.js';

/** A failure with a stable code. The caller reads the message; the `cause` goes only to the log. */
export class ApiError extends Error {
  override readonly name = 'ApiError';

  constructor(
    readonly kind: ApiErrorName,
    details: { message?: string; cause?: unknown } = {},
  ) {
    super(details.message ?? API_ERRORS[kind].msg, { cause: details.cause });
  }
}

/** Gives any error its stable code, and keeps its text from the caller. */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  // Hono's validator throws this for a body that is not JSON.
  if (error instanceof HTTPException && error.status === 400) return new ApiError('invalid_body');
  const kind = error instanceof DatabaseUnavailableError ? 'database_unavailable' : 'internal';
  return new ApiError(kind, { cause: error });
}
