import { API_ERRORS, type ApiErrorName } from '../../shared/contract/http-codes.js';
import { DatabaseUnavailableError } from '../../shared/database/errors.js';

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
  const kind = error instanceof DatabaseUnavailableError ? 'database_unavailable' : 'internal';
  return new ApiError(kind, { cause: error });
}
