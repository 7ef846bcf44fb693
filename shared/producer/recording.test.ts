import { expect, it } from 'vitest';
import { createProducer, publish, publishAll, recordingTransaction, validate } from './index.js';

const alert = (event_id, more = {}) => ({
  event_id,
  type: 'system.alert',
  data: { title: 'T', message: 'M', ...more },
});

it('records single events and batches in order, each transaction its own', async () => {
  const [tx, other] = [recordingTransaction(), recordingTransaction()];
  await publish(tx, alert('a'));
  await publishAll(tx, [alert('b'), alert('c')]);
  await publishAll(tx, []);
  await createProducer({ schema: 'shop' }).publish(tx, alert('d'));
  expect(tx.events).toEqual(['a', 'b', 'c', 'd'].map((id) => alert(id)));
  expect(other.events).toEqual([]);
});

it('records an event as the writer would read it, even a bad one', async () => {
  const tx = recordingTransaction();
  const event = alert('a', { expires_at: new Date('2030-01-02T03:04:05Z'), account_ids: [7n] });
  await publishAll(tx, [event, { event_id: 'b', type: 'system.alert' }]);
  event.data.title = 'changed later';
  expect(tx.events[0]).toEqual(alert('a', { expires_at: '2030-01-02T03:04:05.000Z', account_ids: [7] }));
  expect(() => validate(tx.events[1])).toThrow('data must be a JSON object');
});
