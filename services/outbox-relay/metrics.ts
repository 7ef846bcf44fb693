import { Counter, Gauge, type Registry } from 'prom-client';
import { type RelayState, STATE_NAMES } from './state.js';

/** What the relay counts. */
export interface RelayMetrics {
  published: Counter;
  republished: Counter<'cause'>;
  deadLettered: Counter;
}

/** Registers the relay's counters, and a gauge of its state. */
export function createMetrics(registry: Registry, currentState: () => RelayState['name']): RelayMetrics {
  const registers = [registry];
  new Gauge({
    name: 'belfry_relay_state',
    help: 'Is 1 for the state that this relay is in.',
    labelNames: ['state'],
    registers,
    collect(): void {
      for (const state of STATE_NAMES) this.set({ state }, Number(state === currentState()));
    },
  });
  const counter = <Label extends string>(name: string, help: string, labelNames: Label[] = []): Counter<Label> =>
    new Counter({ name, help, labelNames, registers });
  const republished = counter('belfry_relay_republished_total', 'Events that the broker lost.', ['cause']);
  for (const cause of ['gone', 'passed']) republished.inc({ cause }, 0);
  return {
    published: counter('belfry_relay_published_total', 'Messages published to JetStream.'),
    republished,
    deadLettered: counter('belfry_relay_dead_lettered_total', 'Outbox rows that could not be published.'),
  };
}
