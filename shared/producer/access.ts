import { ACCESS_SUBJECT_PREFIX, type RecipientKind } from '../contract/constants.js';

/** The question that query-api asks at each click: may this recipient open this resource now? */
export interface AccessRequest<Target extends string = string> {
  recipient_kind: RecipientKind;
  recipient_id: string;
  target_type: Target;
  target_id: string | null;
  target_key: string | null;
  /** The notification's tenant, if it has one. Two tenants may each have a target with this id. */
  tenant?: string;
}

/** Answers `false` alike for a resource that is gone and for one that is denied. */
export type AccessHandler<Target extends string = string> = (
  request: AccessRequest<Target>,
) => boolean | Promise<boolean>;

/** How access checks are answered. */
export interface AccessOptions {
  /** Told of a handler that failed. The default writes to standard error. */
  onError?: (error: unknown) => void;
}

interface Request {
  string(): string;
  respond(payload: string): unknown;
}

/** A connection from `@nats-io/transport-node`. */
export interface NatsConnection<Subscription> {
  subscribe(
    subject: string,
    options: { queue: string; callback: (error: Error | null, request: Request) => void },
  ): Subscription;
}

async function answer<Target extends string>(request: Request, handler: AccessHandler<Target>): Promise<void> {
  // Neither yes nor no: query-api says 503 at once, and the user can try again.
  let reply: object = { error: 'the access check failed' };
  try {
    const available: unknown = await handler(JSON.parse(request.string()));
    if (typeof available !== 'boolean') throw new TypeError('An access handler must return true or false.');
    reply = { available };
  } finally {
    request.respond(JSON.stringify(reply));
  }
}

/** Subscribes a handler to the checks for one target type, in a queue group, so that one replica answers each. */
export function subscribeAccess<Subscription, Target extends string>(
  connection: NatsConnection<Subscription>,
  targetType: Target,
  handler: AccessHandler<Target>,
  { onError = (error) => console.error(`belfry: a ${targetType} access check failed:`, error) }: AccessOptions = {},
): Subscription {
  return connection.subscribe(ACCESS_SUBJECT_PREFIX + targetType, {
    queue: 'belfry-access',
    callback: (error, request) => (error ? onError(error) : void answer(request, handler).catch(onError)),
  });
}
