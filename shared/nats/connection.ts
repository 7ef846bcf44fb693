import { readFileSync } from 'node:fs';
import { type JetStreamClient, type JetStreamManager, jetstream, jetstreamManager } from '@nats-io/jetstream';
import {
  AuthorizationError,
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type Msg,
  type NatsConnection,
} from '@nats-io/transport-node';
import { UsageError } from '../contract/errors.js';
import type { ServiceContext } from '../runtime/service.js';
import type { Settings } from '../runtime/settings.js';
import { pause } from '../runtime/time.js';

const LOGINS = ['NATS_CREDS', 'NATS_PASSWORD', 'NATS_TOKEN'] as const;

function readSettingFile(
  settings: Settings,
  name: 'NATS_CREDS' | 'NATS_TLS_CA' | 'NATS_TLS_CERT' | 'NATS_TLS_KEY',
): string | undefined {
  const path = settings.optional(name);
  try {
    return path && readFileSync(path, 'utf8');
  } catch (error) {
    throw new UsageError(`${name} cannot be read: ${(error as Error).message}.`);
  }
}

/**
 * What the subjects of a process's replies start with, so that permissions can keep its replies from other users.
 * It follows the process's name and not its login, which a team chooses, and which a credentials file does not tell.
 * Commands, whose names are like "belfry status", share `_INBOX.belfry`.
 */
export function inboxPrefix(name: string): string {
  const [program] = name.split(' ');
  return `_INBOX.${program}`;
}

/** The client's options for the `NATS_` settings. The client itself ignores a URL's scheme and credentials. */
export function connectionOptions(settings: Settings, name: string): ConnectionOptions {
  const urls = settings.get('NATS_URL').map((url) => new URL(url));
  const [user, pass] = [urls[0]?.username, urls[0]?.password].map((part) =>
    part ? decodeURIComponent(part) : undefined,
  );
  const creds = readSettingFile(settings, 'NATS_CREDS');
  const ca = readSettingFile(settings, 'NATS_TLS_CA');
  const cert = readSettingFile(settings, 'NATS_TLS_CERT');
  const key = readSettingFile(settings, 'NATS_TLS_KEY');
  return {
    name,
    inboxPrefix: inboxPrefix(name),
    servers: urls.map((url) => url.host),
    user: settings.optional('NATS_USER') ?? (pass && user),
    pass: settings.optional('NATS_PASSWORD') ?? pass,
    token: settings.optional('NATS_TOKEN') ?? (pass ? undefined : user),
    ...(creds && { authenticator: credsAuthenticator(Buffer.from(creds)) }),
    ...((ca || cert || urls.some((url) => url.protocol === 'tls:')) && { tls: { ca, cert, key } }),
    timeout: 3000,
    maxReconnectAttempts: -1,
    reconnectTimeWait: 500,
    ignoreAuthErrorAbort: true,
    // A connection that goes silent is dropped after about 6 s.
    pingInterval: 2000,
    maxPingOut: 2,
    noAsyncTraces: true,
  };
}

/** What the subjects of the JetStream API start with. */
export function jetStreamPrefix(settings: Settings): string {
  const domain = settings.optional('NATS_JETSTREAM_DOMAIN');
  return domain ? `$JS.${domain}.API` : '$JS.API';
}

/** The JetStream API, with a time-out that is shorter than a relay's lease. */
export function jetStreamApi(connection: NatsConnection, settings: Settings): Promise<JetStreamManager> {
  return jetstreamManager(connection, { apiPrefix: jetStreamPrefix(settings), checkAPI: false, timeout: 2000 });
}

/** Says which setting is wrong, if waiting will not fix this failure to connect. */
function blameSetting(settings: Settings, error: unknown): UsageError | undefined {
  const { code = '', message } = error as NodeJS.ErrnoException;
  if (error instanceof AuthorizationError) {
    const login = LOGINS.find((name) => settings.optional(name)) ?? 'NATS_URL';
    return new UsageError(`${login} does not work: NATS refused the credentials.`);
  }
  if (code.startsWith('ERR_SSL_') && code.includes('ALERT') && code.includes('CERTIFICATE'))
    return new UsageError('NATS_TLS_CERT does not work: NATS wants a client certificate that it trusts.');
  if (/CERT|SIGNATURE/.test(code))
    return new UsageError(`The certificate at NATS_URL is not trusted (${code}): check it against NATS_TLS_CA.`);
  if (/support.*tls/i.test(message)) return new UsageError('NATS_URL does not work: the server does not offer TLS.');
  return undefined;
}

/** A service's connection to NATS. It connects in the background, and reconnects until the service stops. */
export class Bus {
  /** Settles after the first try, whether NATS is there or not. Rejects with a `UsageError` if a setting is wrong. */
  readonly tried: Promise<void>;
  private connection: NatsConnection | undefined;
  private readonly setups: ((connection: NatsConnection) => void)[] = [];
  private up = false;

  constructor(private readonly context: ServiceContext) {
    const options = connectionOptions(context.settings, context.name);
    this.tried = new Promise((resolve, reject) => void this.keepConnected(options, resolve, reject));
    this.tried.catch(() => undefined);
    context.defer(async () => {
      // Acks and replies are still in the client's buffer.
      if (this.up) await Promise.race([this.connection?.flush(), pause(1000)]);
      await this.connection?.close();
    });
  }

  /** The connection, or undefined while NATS is unavailable. */
  get current(): NatsConnection | undefined {
    return this.up ? this.connection : undefined;
  }

  /** The connection. It throws while NATS is unavailable. */
  require(): NatsConnection {
    if (!this.current) throw new Error('NATS is unavailable');
    return this.current;
  }

  /** The JetStream client. It throws while NATS is unavailable. */
  jetStream(): JetStreamClient {
    return jetstream(this.require(), { apiPrefix: jetStreamPrefix(this.context.settings), timeout: 3000 });
  }

  /** The JetStream API. It rejects while NATS is unavailable. */
  async manager(): Promise<JetStreamManager> {
    return jetStreamApi(this.require(), this.context.settings);
  }

  /** Answers the requests on a subject with JSON, on this connection and any later one. Undefined is no answer. */
  serve(subject: string, answer: (request: Msg) => Promise<unknown>, queue?: string): void {
    const respond = async (request: Msg): Promise<void> => {
      const value = await answer(request);
      if (value !== undefined) request.respond(JSON.stringify(value));
    };
    const callback = (error: Error | null, request: Msg): void => {
      if (!error) respond(request).catch((err) => this.context.log.warn({ err }, `cannot answer on ${subject}`));
    };
    // A subscription survives a mere reconnect.
    const setup = (connection: NatsConnection): unknown => connection.subscribe(subject, { queue, callback });
    this.setups.push(setup);
    if (this.connection && !this.connection.isClosed()) setup(this.connection);
  }

  private async keepConnected(
    options: ConnectionOptions,
    onTried: () => void,
    onRefused: (error: Error) => void,
  ): Promise<void> {
    const { log, settings, stopping } = this.context;
    for (let tries = 0; !stopping.aborted; tries++) {
      try {
        const connection = await connect(options);
        if (stopping.aborted) {
          await connection.close();
          break;
        }
        this.connection = connection;
        this.up = true;
        for (const setup of this.setups) setup(connection);
        onTried();
        await this.follow(connection);
      } catch (err) {
        const refusal = tries === 0 && blameSetting(settings, err);
        if (refusal) onRefused(refusal);
        else if (tries % 60 === 0) log.warn({ err }, 'waiting for NATS_URL');
        onTried();
      }
      this.up = false;
      await pause(500, stopping);
    }
    onTried();
  }

  /** Tracks the connection until it closes, which it does by itself only after a protocol error. */
  private async follow(connection: NatsConnection): Promise<void> {
    for await (const status of connection.status()) {
      if (status.type === 'error') this.context.log.error({ err: status.error }, 'NATS reported an error');
      if (status.type !== 'disconnect' && status.type !== 'reconnect') continue;
      this.up = status.type === 'reconnect';
      if (this.up) this.context.log.info('NATS is available again');
      else this.context.log.warn('NATS is unavailable');
    }
  }
}
