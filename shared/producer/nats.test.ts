import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { afterAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startNats } from '../../test/support/servers.js';
import { answerAccess, publishDirect } from './index.js';

const server = await startNats();
const connection = await connect({ port: server.port });
afterAll(async () => {
  await connection.close();
  await server.stop();
});

describe('publishDirect', () => {
  const alert = (message) => ({ event_id: 'e', type: 'system.alert', data: { title: 'T', message } });

  it('stores each content of one event_id, and throws while there is no stream', async () => {
    await expect(publishDirect(jetstream(connection), alert('lost'))).rejects.toThrow();
    const { streams } = await jetstreamManager(connection);
    await streams.add({ name: 'BELFRY_EVENTS', subjects: ['belfry.events.>'] });
    for (const message of ['first', 'second']) await publishDirect(jetstream(connection), alert(message));
    const second = await streams.getMessage('BELFRY_EVENTS', { seq: 2 });
    expect([second.subject, second.json()]).toEqual(['belfry.events.system.alert', alert('second')]);
  });

  it('refuses what would break the connection', async () => {
    const send = (event) => publishDirect(jetstream(connection), event);
    await expect(send({ ...alert('M'), type: 'x'.repeat(9999) })).rejects.toThrow(/^type must be/);
    await expect(send(alert('x'.repeat(2_000_000)))).rejects.toThrow('256 KiB');
    await expect(connection.flush()).resolves.toBeUndefined();
  });
});

describe('answerAccess', () => {
  const question = { recipient_kind: 'account', recipient_id: '7', target_type: 'refund_detail', target_key: null };
  const ask = async (target_id) => {
    const payload = JSON.stringify({ ...question, target_id });
    return (await connection.request('belfry.access.refund_detail', payload, { timeout: 30_000 })).json();
  };
  const serve = (handler, options) => {
    const subscription = answerAccess(connection, 'refund_detail', handler, options);
    onTestFinished(() => subscription.drain());
  };

  it('has one replica answer each check', async () => {
    const handler = vi.fn(async (request) => request.target_id === '1');
    serve(handler);
    serve(handler);
    expect([await ask('1'), await ask('2')]).toEqual([{ available: true }, { available: false }]);
    expect(handler.mock.calls).toEqual([[{ ...question, target_id: '1' }], [{ ...question, target_id: '2' }]]);
  });

  it.each([
    ['throws', () => JSON.parse('private')],
    ['returns a row instead of a boolean', async () => ({ id: 1 })],
  ])('says neither yes nor no if the handler %s', async (_, handler) => {
    const onError = vi.fn();
    serve(handler, { onError });
    expect(await ask('1')).toEqual({ error: 'the access check failed' });
    expect(onError).toHaveBeenCalledOnce();
  });
});
