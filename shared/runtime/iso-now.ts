let formattedAt = 0;
let formatted = '';

/** The time in ISO 8601. Formatting takes over a microsecond, so the calls of one millisecond share the result. */
export function isoNow(): string {
  const now = Date.now();
  if (now !== formattedAt) {
    formattedAt = now;
    formatted = new Date(now).toISOString();
  }
  return formatted;
}
