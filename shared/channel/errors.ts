/** The event is a reminder whose time has not come. Ask again at `deliverAt`. */
export class NotDueError extends Error {
  override readonly name = 'NotDueError';

  constructor(readonly deliverAt: Date) {
    super(`The event is not due until ${deliverAt.toISOString()}.`);
  }
}
