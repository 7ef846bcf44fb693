import { expect, test } from 'vitest';
import type { OutboxStatus } from '../../shared/status/database.js';
import { findOlder } from './backlog.js';

const EMPTY: OutboxStatus = {
  id: 'other',
  name: 'orders',
  backlog: 0,
  oldest_age_seconds: 0,
  relay: 'alive',
  heartbeat_age_seconds: 1,
};

test.each<[string, Partial<OutboxStatus>, string[]]>([
  ['was reported empty since', {}, []],
  ['was reported with only later events', { backlog: 9, oldest_age_seconds: 4 }, []],
  ['was reported with an earlier one', { backlog: 1, oldest_age_seconds: 6 }, ['The outbox orders has 1 event.']],
  ['was reported empty before', { heartbeat_age_seconds: 6 }, ['The relay of the outbox orders has not reported yet.']],
  ['is counted here', { id: 'own', heartbeat_age_seconds: 6 }, []],
  ['has no relay', { relay: 'silent', heartbeat_age_seconds: 60, backlog: null, oldest_age_seconds: null }, []],
])('events from over 5 s ago, in an outbox that %s', (_, fields, found) => {
  expect(findOlder([{ ...EMPTY, ...fields }], 5, 'own')).toEqual(found);
});
