import type { Bus } from '../../../shared/nats/connection.js';
import type { TopologyKeeper } from '../../../shared/nats/topology.js';
import type { Database, Queryable } from '../../../shared/postgres/client/database.js';
import type { ServiceContext } from '../../../shared/runtime/service.js';
import type { Writer } from '../writer.js';

/** What every part of the recovery works with. */
export interface RecoveryParts {
  context: ServiceContext;
  database: Database;
  bus: Bus;
  topology: TopologyKeeper;
  /** Makes a writer that sends its statements to the given database. */
  createWriter(database: Queryable): Writer;
}
