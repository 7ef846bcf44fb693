import { defaultsOf } from '../../../shared/catalog/catalog.js';
import { loadCatalog } from '../../../shared/catalog/load.js';
import { DEFAULT_LOCALE } from '../../../shared/catalog/locale.js';
import { UsageError } from '../../../shared/contract/errors.js';
import { freePort, isFree, LOOPBACK } from '../../../shared/local-servers/ports.js';
import type { BelfryEvent } from '../../../shared/producer/event.js';
import { standardLogOutput } from '../../../shared/runtime/log-output.js';
import { type Service, startService } from '../../../shared/runtime/service.js';
import { SETTINGS } from '../../../shared/runtime/setting-schemas.js';
import { Settings } from '../../../shared/runtime/settings.js';
import { pause } from '../../../shared/runtime/time.js';
import { signToken } from '../../../shared/runtime/token.js';
import { PEOPLE } from '../../demo/cast.js';
import type { DemoOptions } from '../../demo/server.js';
import { service as janitor } from '../../janitor/service.js';
import { service as writer } from '../../notification-writer/service.js';
import { service as relay } from '../../outbox-relay/service.js';
import { service as queryApi } from '../../query-api/service.js';
import { printLines, warn } from '../terminal.js';
import { addresses, banner } from './banner.js';
import { loadState, openDataFolder, saveState } from './data-folder.js';
import { loadSample, prepareDatabase } from './database.js';
import { baseEnvironment, userEnvironment } from './environment.js';
import { type Lifetime, runUntilStopped } from './lifetime.js';
import { claim } from './runs.js';
import { startServers } from './servers.js';
import { findTrial, sampleFor } from './trial.js';

// Work that cannot finish by then is safe to drop: it is delivered again.
const STOP_DEADLINE_MS = 5000;

interface Options {
  port?: string;
  dataDir: string;
  demo: boolean;
  json?: boolean;
}

function readPort(text: string | undefined): number {
  if (text === undefined) return new Settings().get('PORT');
  const { data, error } = SETTINGS.PORT.schema.safeParse(text);
  if (error) throw new UsageError(`--port ${error.issues[0]?.message}.`);
  return data;
}

async function runServices(api: Service, settings: Settings, lifetime: Lifetime): Promise<void> {
  lifetime.stopping.throwIfAborted();
  const running = [relay, writer, api, janitor].map((service) => startService(service, settings));
  const stop = (): Promise<unknown> => Promise.all(running.map((service) => service.stop()));
  // A service that is still waiting for a server must not hold up Ctrl-C.
  lifetime.stopping.addEventListener('abort', stop);
  lifetime.defer(() => Promise.race([stop(), pause(STOP_DEADLINE_MS)]));
  await Promise.all(running.map((service) => service.started));
}

async function runDemo(
  given: Pick<DemoOptions, 'port' | 'apiUrl' | 'sample'>,
  settings: Settings,
  lifetime: Lifetime,
): Promise<string> {
  const { startDemo } = await import('../../demo/server.js');
  const demo = await startDemo({
    ...given,
    databaseUrl: settings.get('DATABASE_URL'),
    natsUrl: settings.get('NATS_URL').join(),
    signToken: (family, id) => signToken(settings, family, id),
  });
  lifetime.defer(demo.stop);
  return demo.url;
}

async function start(options: Options, lifetime: Lifetime): Promise<void> {
  const given = userEnvironment();
  const wantedPort = readPort(options.port);
  const catalog = await loadCatalog(given.CATALOG);
  const sampleIn = (locale: string): BelfryEvent[] => sampleFor(catalog, locale);
  const sample = sampleIn(defaultsOf(catalog, new Settings(given)).locale ?? DEFAULT_LOCALE);
  const hasDemo = options.demo && sample.length > 0;
  if (options.demo && !hasDemo) warn('The demo is left out, because it needs the built-in catalog.', process);
  const dataDir = openDataFolder(options.dataDir);
  const folderClaim = await claim(dataDir);
  lifetime.defer(folderClaim.release);
  if (wantedPort && !(await isFree(wantedPort))) {
    throw new UsageError(`Port ${wantedPort} is in use, or not allowed: choose another with --port.`);
  }
  const state = loadState(dataDir);
  // With the port of the last run, a page that is still open goes on working.
  const port = wantedPort || (await freePort(state.ports.api));
  lifetime.stopping.throwIfAborted();
  const { postgres, nats } = await startServers(dataDir, state, lifetime);
  const ports = { postgres: postgres.port, nats: nats.port, api: port, demo: await freePort(state.ports.demo) };
  saveState(dataDir, { ...state, ports });
  const demoOrigins = hasDemo ? [LOOPBACK, 'localhost'].map((host) => `http://${host}:${ports.demo}`) : [];
  const env = {
    ...baseEnvironment(state),
    ...given,
    DATABASE_URL: await prepareDatabase(postgres.url),
    NATS_URL: nats.url,
    PORT: String(port),
    CORS_ORIGINS: [given.CORS_ORIGINS ?? [], demoOrigins].flat().join(),
  };
  const settings = new Settings(env);
  const apiUrl = `http://${LOOPBACK}:${port}`;
  const trial = findTrial(catalog);
  const exampleIds = { admin: trial?.account, customer: sample.length > 0 ? PEOPLE.customer.id : undefined };
  await runServices({ ...queryApi, start: (context) => queryApi.start(context, exampleIds) }, settings, lifetime);
  await loadSample(env.DATABASE_URL, sample, lifetime.stopping);
  const demoUrl = hasDemo
    ? await runDemo({ port: ports.demo, apiUrl, sample: sampleIn }, settings, lifetime)
    : undefined;
  const places = { dataDir, apiUrl, demoUrl };
  const lines = options.json ? [JSON.stringify(addresses(settings, places))] : await banner(settings, places, trial);
  lifetime.stopping.throwIfAborted();
  try {
    folderClaim.announce(env);
  } catch (error) {
    warn(`Other belfry commands will need DATABASE_URL: ${(error as Error).message}`, process);
  }
  printLines(lines);
}

/** Runs `belfry dev`. */
export async function dev(options: Options): Promise<void> {
  if (options.json) standardLogOutput(process.stderr.fd);
  await runUntilStopped((lifetime) => start(options, lifetime));
  process.exit(0);
}
