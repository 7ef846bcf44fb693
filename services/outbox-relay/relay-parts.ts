import type { Bus } from '../../shared/nats/connection.js';
import type { CopyGuard } from '../../shared/nats/copy-guard.js';
import type { TopologyKeeper } from '../../shared/nats/topology.js';
import type { Outbox } from '../../shared/outbox/outbox.js';
import type { Database } from '../../shared/postgres/client/database.js';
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
  guard: CopyGuard;
  topology: TopologyKeeper;
  metrics: RelayMetrics;
}
