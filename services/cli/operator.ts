import { hostname } from 'node:os';
import type { EntityManager } from '@mikro-orm/postgresql';
import type { JetStreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';
import type { Catalog } from '../../shared/catalog/catalog.js';
import type { Interpreter } from '../../shared/catalog/interpret.js';
import { UsageError } from '../../shared/contract/errors.js';
import type { Outbox } from '../../shared/outbox/outbox.js';
import type { Database, DatabaseSetting } from '../../shared/postgres/client/database.js';
import { belfryMigrations, type MigrationSet, outboxMigrations } from '../../shared/postgres/migrate/files.js';
import type { OutboxRow } from '../../shared/producer/encode.js';
import { insertRows } from '../../shared/producer/outbox.js';
import type { Settings } from '../../shared/runtime/settings.js';
import { operatorSettings } from './operator-settings.js';
import { printLines, type Terminal, warn } from './terminal.js';

/** An operator's command may read or change millions of rows, and can be interrupted. */
export const COMMAND_DEADLINE_MS = 10 * 60_000;

/** What an action was about. */
export interface AuditRecord {
  event_id?: string | null;
  type?: string | null;
  detail?: Record<string, unknown>;
}

type Work<Result> = (em: EntityManager) => Promise<Result>;

/** What a command works with. Each thing is loaded and opened when it is first asked for, and closed at the end. */
export class Operator {
  /** Set it to 1 to fail after printing a report. To fail with one line, throw a `UsageError`. */
  exitCode = 0;
  #settings: Settings | undefined;
  #nats: Promise<NatsConnection> | undefined;
  readonly #databases = new Map<DatabaseSetting, Database>();
  readonly #checkedSchemas = new Set<string>();

  constructor(
    private readonly commandName: string,
    private readonly options: { json?: boolean; operator?: string },
    readonly terminal: Terminal,
  ) {}

  /** The environment's settings, or those of a running `belfry dev`. */
  get settings(): Settings {
    this.#settings ??= operatorSettings(this.terminal);
    return this.#settings;
  }

  /** Who runs the command, as the audit names them. */
  get actor(): string {
    return `operator:${this.#name()}`;
  }

  /** The catalog, with the entries of `CATALOG`. */
  async catalog(): Promise<Catalog> {
    const { loadCatalog } = await import('../../shared/catalog/load.js');
    return loadCatalog(this.settings.optional('CATALOG'));
  }

  /** Throws unless the catalog has an entry for the type. */
  async checkNotificationType(type: string): Promise<void> {
    if ((await this.catalog()).entries.has(type)) return;
    throw new UsageError(`${type} is not a notification type. "belfry catalog list" shows those that CATALOG has.`);
  }

  /** The catalog's interpreter, for `LOCALE` and `TIME_ZONE`. */
  async interpreter(): Promise<Interpreter> {
    const { defaultsOf } = await import('../../shared/catalog/catalog.js');
    const { createInterpreter } = await import('../../shared/catalog/interpret.js');
    const catalog = await this.catalog();
    return createInterpreter(catalog, defaultsOf(catalog, this.settings));
  }

  /** The database that holds Belfry's tables or the outbox, whether it is migrated or not. */
  async connect(holding: 'belfry' | 'outbox'): Promise<Database> {
    const { Database, outboxSetting } = await import('../../shared/postgres/client/database.js');
    const setting = holding === 'outbox' ? outboxSetting(this.settings) : 'DATABASE_URL';
    const database =
      this.#databases.get(setting) ?? new Database(this.settings, { setting, deadlineMs: COMMAND_DEADLINE_MS });
    this.#databases.set(setting, database);
    return database;
  }

  /** Belfry's database. It throws unless that is migrated. */
  database(): Promise<Database> {
    return this.#migrated('belfry', belfryMigrations);
  }

  /** The outbox's database. It throws unless the outbox is migrated. */
  outbox(): Promise<Database> {
    return this.#migrated('outbox', () => outboxMigrations(this.settings.get('OUTBOX_SCHEMA')));
  }

  /** The outbox itself, with its id. */
  async openOutbox(): Promise<Outbox> {
    const { openOutbox } = await import('../../shared/outbox/outbox.js');
    return openOutbox(await this.outbox(), this.settings.get('OUTBOX_SCHEMA'));
  }

  /** The outbox, for a command that waits for its events. One that has never had a relay would keep them for ever. */
  async servedOutbox(): Promise<Outbox> {
    const { OutboxRelay } = await import('../../shared/postgres/entities/index.js');
    const outbox = await this.openOutbox();
    if ((await this.read((em) => em.count(OutboxRelay, { outbox_id: outbox.id }))) > 0) return outbox;
    throw new UsageError(
      `No relay has ever served the outbox ${outbox.name}, so nothing was changed. ` +
        'Start one, or name another outbox with OUTBOX_DATABASE_URL and OUTBOX_SCHEMA.',
    );
  }

  /** Runs work that changes nothing, in Belfry's database. */
  async read<Result>(work: Work<Result>): Promise<Result> {
    return (await this.database()).read(work);
  }

  /** Runs the work in one transaction of Belfry's database. */
  async transaction<Result>(work: Work<Result>): Promise<Result> {
    return (await this.database()).transaction(work);
  }

  /** The JetStream API. It rejects if NATS cannot be reached at the first try. */
  async jetStream(): Promise<JetStreamManager> {
    const { connect } = await import('@nats-io/transport-node');
    const { connectionOptions, jetStreamApi } = await import('../../shared/nats/connection.js');
    this.#nats ??= connect({ ...connectionOptions(this.settings, `belfry ${this.commandName}`), reconnect: false });
    return jetStreamApi(await this.#nats, this.settings);
  }

  /** Audits an action as `operator.ACTION`. Call it in the transaction that makes the change. */
  async audit(em: EntityManager, action: string, records: AuditRecord[]): Promise<void> {
    const { AuditEvent } = await import('../../shared/postgres/entities/index.js');
    const common = { action: `operator.${action}`, actor: this.actor };
    const rows = records.map(({ event_id = null, type = null, detail = {} }) => ({
      ...common,
      event_id,
      type,
      detail,
    }));
    if (rows.length > 0) await em.insertMany(AuditEvent, rows);
  }

  /**
   * Puts an operator's events into the outbox, all or none. `record` runs first, in a transaction of Belfry's database,
   * to audit them or to refuse by throwing. With an outbox elsewhere, that transaction commits just after the events.
   */
  async publish<Result>(events: readonly OutboxRow[], record: Work<Result>): Promise<Result> {
    const database = await this.database();
    const outbox = await this.outbox();
    const insert: Work<void> = (em) => insertRows(em, this.settings.get('OUTBOX_SCHEMA'), events);
    return database.transaction(async (em) => {
      const result = await record(em);
      await (outbox === database ? insert(em) : outbox.transaction(insert));
      return result;
    });
  }

  /** Prints a report: as JSON under `--json`, and otherwise as the lines that `describe` makes of it. */
  print<Report>(report: Report, describe: (report: Report) => string[]): void {
    this.printLines(this.options.json ? JSON.stringify(report, null, 2).split('\n') : describe(report));
  }

  /** Prints lines that may hold users' text. */
  printLines(lines: string[]): void {
    printLines(lines, this.terminal);
  }

  /** Says something on standard error, so that JSON on standard output stays whole. */
  warn(message: string): void {
    warn(message, this.terminal);
  }

  /** Closes whatever was opened. */
  async close(): Promise<void> {
    const nats = await this.#nats?.catch(() => undefined);
    await Promise.all([nats, ...this.#databases.values()].map((opened) => opened?.close()));
  }

  async #migrated(holding: 'belfry' | 'outbox', migrations: () => MigrationSet): Promise<Database> {
    const database = await this.connect(holding);
    if (this.#checkedSchemas.has(holding)) return database;
    const { checkSchema } = await import('../../shared/postgres/migrate/schema-check.js');
    await checkSchema(database, migrations());
    this.#checkedSchemas.add(holding);
    return database;
  }

  #name(): string {
    const { BELFRY_OPERATOR, SUDO_USER, USER } = this.terminal.env;
    const chosen = this.options.operator ?? BELFRY_OPERATOR;
    // A container has no login. Its host name leads to the cluster's own record of who ran a command in it.
    return chosen?.trim() || SUDO_USER || USER || `${process.getuid?.() ?? 'unknown'}@${hostname()}`;
  }
}
