import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { startPostgres } from '../../../dist/shared/local-servers/postgres.js';
import { runCli, THIS_CHECKOUT } from './processes.js';

/** Everything else is PostgreSQL's default, so commits are synchronous and autovacuum runs. */
const SETTINGS = { shared_buffers: '2GB', max_wal_size: '8GB' };

/** The one PostgreSQL that every contender uses, and the release of whatever a scenario starts. */
export class Lab {
  releases = [];
  /** What each database was made for, by its oid. */
  labels = new Map();
  /** What is being measured, which names profiles and databases. */
  label = '';
  /** The built checkout whose migrations and services this lab runs, and the empty database that it has migrated. */
  checkout = THIS_CHECKOUT;
  template = 'scratch';
  /** The labs to compare, by contender's name: this one, and with `--baseline` one for that checkout. */
  versions = { Belfry: this };

  constructor(options, size) {
    this.options = options;
    this.size = size;
  }

  async open() {
    this.folder = await mkdtemp(join(tmpdir(), 'belfry-bench-'));
    this.defer(() => rm(this.folder, { recursive: true, force: true }));
    await chmod(this.folder, 0o711);
    const { dataDir = this.folder, profile } = this.options;
    await mkdir(dataDir, { recursive: true });
    const passwordFile = join(dataDir, 'password');
    if (!existsSync(passwordFile)) await writeFile(passwordFile, randomBytes(16).toString('hex'), { mode: 0o600 });
    this.postgres = await startPostgres({
      dataDir: join(dataDir, 'postgres'),
      password: await readFile(passwordFile, 'utf8'),
      settings: { ...SETTINGS, ...(profile && { shared_preload_libraries: 'pg_stat_statements' }) },
    });
    this.defer(() => this.postgres.stop());
    this.admin = this.connect('postgres');
    const leftOver = await this.admin.query("SELECT datname FROM pg_database WHERE datname LIKE 'scratch%'");
    for (const { datname } of leftOver) await this.admin.query(`DROP DATABASE ${datname}`);
    await this.createTemplate();
    if (this.options.baseline) {
      // It inherits the rest, so both use one PostgreSQL and one stack of releases.
      const own = { checkout: this.options.baseline, template: 'scratch_previous' };
      this.versions.previous = Object.assign(Object.create(this), own);
      await this.versions.previous.createTemplate();
    }
  }

  async createTemplate() {
    await this.admin.query(`CREATE DATABASE ${this.template}`);
    await runCli(['migrate'], { DATABASE_URL: this.urlOf(this.template) }, this.checkout);
  }

  urlOf(name) {
    return new URL(`/${name}`, this.postgres.url).href;
  }

  /** Registers a release for the end of the innermost `within`. */
  defer(release) {
    this.releases.push(release);
  }

  async release(depth = 0) {
    while (this.releases.length > depth) await this.releases.pop()();
  }

  /** Runs the work, and then releases what it started, the last first. */
  async within(work, label) {
    const [depth, outer] = [this.releases.length, this.label];
    this.label = [outer, label].filter(Boolean).join('.');
    try {
      return await work();
    } finally {
      await this.release(depth);
      this.label = outer;
    }
  }

  /** Calls each function once in every run, in turn, and returns each one's results under its key. */
  async interleave(measures, fewerRuns = {}) {
    const results = {};
    for (let run = 0; run < this.options.runs; run++) {
      for (const [name, measure] of Object.entries(measures)) {
        if (run >= (fewerRuns[name] ?? Infinity)) continue;
        results[name] = [...(results[name] ?? []), await this.within(measure, name)];
      }
    }
    return results;
  }

  /** The result of each run. */
  async repeat(measure) {
    return (await this.interleave({ '': measure }))[''];
  }

  connect(name) {
    const url = this.urlOf(name);
    // Dropping a database ends the connections that are still closing.
    const pool = new pg.Pool({ connectionString: url }).on('error', () => undefined);
    this.defer(() => pool.ending || pool.end());
    const query = async (text, values) => (await pool.query(text, values)).rows;
    return {
      name,
      url,
      pool,
      query,
      value: async (text, values) => Object.values((await query(text, values))[0])[0],
      session: async () => {
        const client = await pool.connect();
        this.defer(() => client.release(true));
        return client;
      },
    };
  }

  /** A copy of a database, by default of the migrated and empty one. */
  async database(template = this.template) {
    const name = `scratch_${this.labels.size}`;
    await this.admin.query(`CREATE DATABASE ${name} TEMPLATE ${template} STRATEGY file_copy`);
    this.defer(() => this.admin.query(`DROP DATABASE IF EXISTS ${name} WITH (FORCE)`));
    this.labels.set(await this.admin.value('SELECT oid FROM pg_database WHERE datname = $1', [name]), this.label);
    return this.connect(name);
  }

  /** A new folder for a server's data or a process's output. */
  async scratch() {
    const folder = await mkdtemp(join(this.folder, 'scratch-'));
    this.defer(() => rm(folder, { recursive: true, force: true }));
    return folder;
  }
}
