import { once } from 'node:events';
import { createRequire } from 'node:module';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Child, type Exit } from '../../shared/local-servers/child.js';
import { freePort, LOOPBACK } from '../../shared/local-servers/ports.js';
import { SETTINGS } from '../../shared/runtime/setting-schemas.js';
import { pause } from '../../shared/runtime/time.js';
import { fromSetup, ROOT } from './run.js';
import { bundledBelfry } from './service-bundle.js';

const READY_WITHIN_MS = 90_000;

/** Environment variables; `undefined` unsets one. */
export type Env = Record<string, string | undefined>;

/** One of the four services, as a process of its own. */
export interface ServiceProcess {
  pid: number;
  /** Where query-api listens. */
  url: string;
  opsUrl: string;
  /** Waits until `/readyz` passes. It throws the output if the process ends first. */
  ready(): Promise<void>;
  output(): string;
  exited: Promise<Exit>;
  signal(signal: NodeJS.Signals): void;
  /** Sends SIGTERM and waits for the end. */
  stop(): Promise<Exit>;
}

/** A command sees none of the developer's own settings and certificates, nor their `belfry dev`. */
function environment(env: Env = {}): Env {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !(name in SETTINGS) && name !== 'NODE_EXTRA_CA_CERTS',
  );
  return { ...Object.fromEntries(inherited), XDG_STATE_HOME: fromSetup('BELFRY_TEST_FOLDER'), ...env };
}

/** Where a process runs, and the descriptor that it prints to. */
export interface SpawnOptions {
  env?: Env;
  cwd?: string;
  stdout?: number;
}

function spawnNode(args: string[], { env, cwd = ROOT, stdout }: SpawnOptions): Child {
  return new Child(process.execPath, args, { cwd, env: environment(env), stdio: ['pipe', stdout ?? 'pipe', 'pipe'] });
}

/** Starts the built `belfry` command. */
export function spawnCli(args: string[], options: SpawnOptions = {}): Child {
  return spawnNode([join(ROOT, 'dist/services/cli/main.js'), ...args], options);
}

/** What a command is given. */
export interface CliOptions {
  env?: Env;
  input?: string | Buffer;
  cwd?: string;
}

/** How a command ended, and what it printed. */
export interface CliResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

/** Runs `belfry` to its end as a process of its own: for a service, or where Node's own variables or streams matter. */
export async function runCliProcess(args: string[], options: CliOptions = {}): Promise<CliResult> {
  const child = spawnCli(args, options);
  const { stdin, stdout, stderr } = child.process;
  // A command may refuse its input before it has read all of it.
  stdin?.on('error', () => undefined).end(options.input);
  const [out = '', err = ''] = await Promise.all([stdout, stderr].map((stream) => (stream ? text(stream) : '')));
  return { code: (await child.exited).code, stdout: out, stderr: err };
}

/** Runs the built `belfry` to its end, in this process unless it needs a working directory of its own. */
export async function runCli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  if (options.cwd) return runCliProcess(args, options);
  // Unlike `import`, this keeps vitest from transforming the build.
  const { runProgram } = createRequire(import.meta.url)(join(ROOT, 'dist/services/cli/program.js'));
  const [stdin, stdout, stderr] = [new PassThrough().end(options.input), new PassThrough(), new PassThrough()];
  const printed = Promise.all([text(stdout), text(stderr)]);
  const code = await runProgram(args, { env: environment(options.env), stdin, stdout, stderr });
  stdout.end();
  stderr.end();
  const [out, err] = await printed;
  return { code, stdout: out, stderr: err };
}

const reserved: Server[] = [];

/** Holds a port until it is needed, so that no other test file finds it free meanwhile. */
async function reservePort(): Promise<void> {
  const holder = createServer()
    .listen(await freePort(), LOOPBACK)
    .unref();
  await once(holder, 'listening').then(() => reserved.push(holder), reservePort);
}

await Promise.all(Array.from({ length: 32 }, reservePort));

/** Gives up a reserved port and looks for its replacement, so that `spawnService` need not wait. */
function takePort(): string {
  const holder = reserved.shift();
  if (!holder) throw new Error('Too many services were started at once.');
  const { port } = holder.address() as AddressInfo;
  holder.close();
  void reservePort();
  return String(port);
}

/** Starts a service on loopback, on free ports unless `env` names them. It does not wait for it. */
export function spawnService(name: string, env: Env = {}, { stdout }: { stdout?: number } = {}): ServiceProcess {
  const settings = { HOST: LOOPBACK, PORT: takePort(), OPS_PORT: takePort(), ...env };
  const loadsCatalog = env.CATALOG !== undefined && name !== 'outbox-relay';
  const child = spawnNode([...bundledBelfry(loadsCatalog), name], { env: settings, stdout });
  const opsUrl = `http://${LOOPBACK}:${settings.OPS_PORT}`;
  return {
    pid: child.pid,
    url: `http://${LOOPBACK}:${settings.PORT}`,
    opsUrl,
    async ready() {
      const signal = AbortSignal.timeout(READY_WITHIN_MS);
      while (child.running && !signal.aborted) {
        const response = await fetch(`${opsUrl}/readyz`, { signal }).catch(() => undefined);
        await response?.body?.cancel();
        if (response?.ok) return;
        await pause(100);
      }
      if (!child.running) await child.exited;
      throw new Error(`${name} did not become ready:\n${child.output().slice(-4000)}`);
    },
    output: () => child.output(),
    exited: child.exited,
    signal: (signal) => void child.process.kill(signal),
    stop: () => child.end('SIGTERM'),
  };
}
