import { randomBytes } from 'node:crypto';
import { vi } from 'vitest';
import type { Family, RecipientKind } from '../../shared/contract/constants.js';
import { Settings } from '../../shared/runtime/settings.js';
import { signToken } from '../../shared/runtime/token.js';
import { createDatabase, type TestDatabase } from './database.js';
import { type Env, runCli, type ServiceProcess, spawnService } from './processes.js';
import { type LocalServer, startNats } from './servers.js';

/** An event as a test writes it. `data` that is a string goes into the outbox as it is. */
export interface TestEvent {
  event_id: string | null;
  type: string | null;
  data: unknown;
}

/** What to start. A `postgres` or `nats` that is given stays the caller's to stop. */
export interface StackOptions {
  env?: Env;
  services?: string[];
  postgres?: LocalServer;
  nats?: LocalServer;
}

/** A database, a NATS and services that work together. */
export interface Stack {
  env: Env;
  database: TestDatabase;
  nats: LocalServer;
  /** By name. `stop` also kills a process that a test puts here. */
  services: Record<string, ServiceProcess>;
  readonly apiUrl: string;
  /** Commits the events to the outbox in one transaction. */
  publish(...events: TestEvent[]): Promise<void>;
  /** Waits until the outbox is empty, so that every event in it has an outcome, which may be `retrying`. */
  drained(): Promise<void>;
  /** Publishes the events, and waits until the outbox is empty. */
  deliver(...events: TestEvent[]): Promise<void>;
  token(kind: RecipientKind | Family, id: string | number, tenant?: string): Promise<string>;
  cli(args: string[], input?: string | Buffer): ReturnType<typeof runCli>;
  stop(): Promise<void>;
}

const PUBLISH = `SELECT belfry_publish(id, type, data) FROM unnest($1::text[], $2::text[], $3::text[]) e (id, type, data)`;

/** Starts a stack and waits until its services are ready. */
export async function startStack(options: StackOptions = {}): Promise<Stack> {
  const { services: names = ['outbox-relay', 'notification-writer', 'query-api'] } = options;
  const [database, nats] = await Promise.all([
    createDatabase({ server: options.postgres }),
    options.nats ?? startNats(),
  ]);
  const env: Env = {
    DATABASE_URL: database.url,
    NATS_URL: nats.url,
    ADMIN_JWT_SECRET: randomBytes(32).toString('hex'),
    CUSTOMER_JWT_SECRET: randomBytes(32).toString('hex'),
    ...options.env,
  };
  const services = Object.fromEntries(names.map((name) => [name, spawnService(name, env)]));
  const stack: Stack = {
    env,
    database,
    nats,
    services,
    get apiUrl() {
      if (!services['query-api']) throw new Error('This stack has no query-api.');
      return services['query-api'].url;
    },
    async publish(...events) {
      const data = events.map(({ data }) => (typeof data === 'string' ? data : JSON.stringify(data)));
      await database.query(PUBLISH, [events.map((event) => event.event_id), events.map((event) => event.type), data]);
    },
    drained: () =>
      vi.waitFor(
        async () => {
          const [row] = await database.query('SELECT count(*)::int AS left FROM tb_outbox_event');
          if (row?.left) throw new Error(`${row.left} events are still in the outbox.`);
        },
        { timeout: 90_000, interval: 25 },
      ),
    deliver: (...events) => stack.publish(...events).then(stack.drained),
    token: (kind, id, tenant) =>
      signToken(new Settings(env), kind === 'account' || kind === 'admin' ? 'admin' : 'customer', String(id), {
        tenant,
      }),
    cli: (args, input) => runCli(args, { env, input }),
    async stop() {
      // A clean stop would wait for work in flight, and for seconds if a server is down.
      for (const service of Object.values(services)) service.signal('SIGKILL');
      await Promise.all(Object.values(services).map((service) => service.exited));
      await Promise.all([database.drop(), options.nats ? undefined : nats.kill()]);
    },
  };
  await Promise.all(Object.values(services).map((service) => service.ready())).catch(async (error) => {
    await stack.stop();
    throw error;
  });
  return stack;
}
