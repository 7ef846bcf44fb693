// This file imports nothing, so that the browser bundle can use it.

/** Every way in which a request fails: the envelope's stable `code`, the HTTP status, and the default `msg`. */
export const API_ERRORS = {
  invalid_parameter: { code: 40001, status: 400, msg: 'A parameter has a bad value.' },
  invalid_body: { code: 40002, status: 400, msg: 'The body must be a JSON object, or empty.' },
  malformed_request: { code: 40003, status: 400, msg: 'The request is not valid HTTP, or its headers are too large.' },
  unauthorized: { code: 40101, status: 401, msg: 'A valid bearer token is required.' },
  not_found: { code: 40401, status: 404, msg: 'There is no such route.' },
  body_too_large: { code: 41301, status: 413, msg: 'The body is larger than 16 KiB.' },
  rate_limited: { code: 42901, status: 429, msg: 'Too many requests for this recipient.' },
  internal: { code: 50001, status: 500, msg: 'The request failed unexpectedly.' },
  database_unavailable: { code: 50301, status: 503, msg: 'The database is unavailable.' },
  auth_unavailable: { code: 50302, status: 503, msg: 'The token cannot be checked at the moment.' },
  access_check_unavailable: { code: 50303, status: 503, msg: "The resource's owner did not answer the access check." },
  overloaded: { code: 50304, status: 503, msg: 'The server is too busy.' },
} as const;
export type ApiErrorName = keyof typeof API_ERRORS;

/** Bounds on requests. The rate is for one recipient on one replica. */
export const HTTP_LIMITS = {
  bodyBytes: 16 * 1024,
  defaultPageSize: 20,
  maxPageSize: 50,
  targetIds: 100,
  searchLength: 100,
  groupedCounts: 100,
  requestsPerSecond: 100,
  burst: 200,
} as const;
