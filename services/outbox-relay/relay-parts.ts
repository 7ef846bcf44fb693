import type { Bus } from '../../shared/bus/connection.js';
import type { TopologyKeeper } from '../../shared/bus/topology.js';
import type { Database } from '../../shared/database/database.js';
import type { Outbox } from '../../shared/database/outbox.js';
import type { ServiceContext } from '../../shared/runtime/service.js';
import type { RelayMetrics } from './metrics.js';

/** What every part of the relay works with. */
export interface RelayParts {
  context: ServiceContext;
  /** Belfry's database, which need not be the outbox's. */
  database: Database;
  /** As it was at the last check. */
  outbox: Outbox;
  bus: Bus;
  topology: TopologyKeeper;
  metrics: RelayMetrics;
}
