/** The event's own fault. The message names the field and never quotes the event's text, so it may be logged. */
export class InvalidEventError extends Error {
  override readonly name = 'InvalidEventError';
}

/** A wrong setting, argument or file. The message is the one line that the operator reads; no stack goes with it. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
}
