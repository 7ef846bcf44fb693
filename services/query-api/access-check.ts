import { Counter, type Registry } from 'prom-client';
import { z } from 'zod';
import { ACCESS_SUBJECT_PREFIX, TARGET_ID_PATTERN } from '../../shared/contract/constants.js';
import type { Target } from '../../shared/contract/http.js';
import type { Bus } from '../../shared/nats/connection.js';
import { ApiError } from './api-error.js';
import type { Recipient } from './inbox/family-scope.js';
import type { Reference } from './inbox/sql/single-row.js';

const TIMEOUT_MS = 2000;
const RESULTS = ['allowed', 'denied', 'no_answer', 'bad_reply'] as const;
const Reply = z.union([z.object({ available: z.boolean() }).transform((reply) => reply.available), z.literal(false)]);

/** The one answer for a target that is denied, gone, unknown or someone else's. */
export const NO_TARGET: Target = { target_type: null, target_id: null, target_key: null, available: false };

/** Turns a recipient's reference into a target, if the owner of the resource lets them open it now. */
export type AccessCheck = (recipient: Recipient, reference: Reference) => Promise<Target>;

/** Checks access by asking over NATS. Only the given target types lead anywhere. */
export function createAccessCheck(bus: Bus, targetTypes: ReadonlySet<string>, metrics: Registry): AccessCheck {
  const checks = new Counter({
    name: 'belfry_access_checks_total',
    help: 'Access checks that were sent to the owner of a resource, by result.',
    labelNames: ['result'],
    registers: [metrics],
  });
  for (const result of RESULTS) checks.inc({ result }, 0);

  async function ask(type: string, question: object): Promise<(typeof RESULTS)[number]> {
    const reply = await bus.current
      ?.request(ACCESS_SUBJECT_PREFIX + type, JSON.stringify(question), { timeout: TIMEOUT_MS })
      .catch(() => undefined);
    if (!reply) return 'no_answer';
    try {
      return Reply.parse(reply.json()) ? 'allowed' : 'denied';
    } catch {
      return 'bad_reply';
    }
  }

  return async (recipient, { ref_type, ref_id, ref_key, tenant }) => {
    const wellFormed = [ref_id, ref_key].every((part) => part === null || TARGET_ID_PATTERN.test(part));
    if (ref_type === null || !targetTypes.has(ref_type) || !wellFormed) return NO_TARGET;
    const target = { target_type: ref_type, target_id: ref_id, target_key: ref_key, ...(tenant && { tenant }) };
    const result = await ask(ref_type, { recipient_kind: recipient.kind, recipient_id: recipient.id, ...target });
    checks.inc({ result });
    if (result === 'allowed') return { ...target, available: true };
    if (result === 'denied') return NO_TARGET;
    throw new ApiError('access_check_unavailable', {
      cause: new Error(`${result} on ${ACCESS_SUBJECT_PREFIX}${ref_type}`),
    });
  };
}
