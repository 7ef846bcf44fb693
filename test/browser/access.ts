import { connect, type NatsConnection } from '@nats-io/transport-node';
import { afterAll, beforeAll, vi } from 'vitest';
import { answerAccess } from '../../shared/producer/index.js';
import { refundRef } from './visitor.js';
import type { World } from './world.js';

/** Plays the service that owns refunds and cards. It allows all but the id `deleted`, and fails while `isDown`. */
export function answerAccessChecks(world: World): { isDown: boolean } {
  const owner = { isDown: false };
  let nats: NatsConnection;
  beforeAll(async () => {
    nats = await connect({ servers: world.stack.nats.url });
    const decide = ({ target_id }: { target_id: string | null }) => {
      if (owner.isDown) throw new Error('down');
      return target_id !== 'deleted';
    };
    answerAccess(nats, 'refund_detail', decide, { onError: () => undefined });
    answerAccess(nats, 'card_detail', decide);
    await nats.flush();
    // query-api is ready before it has reached NATS.
    const user = await world.user([{ id: '1', ...refundRef('1') }]);
    const ask = { headers: { authorization: `Bearer ${user.token}` } };
    const url = `${world.stack.apiUrl}/api/admin/notifications/1/target`;
    await vi.waitUntil(async () => (await fetch(url, ask)).ok, 45_000);
  });
  afterAll(() => nats.close());
  return owner;
}
