import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { createInbox, type NatsConnection, nanos } from '@nats-io/transport-node';

const STREAM = 'BELFRY_EVENTS';
const WRITER = 'notification-writer';
const timeout = 30_000;

/** Each `nats` command of the runbook, as the API calls that the CLI makes for it. The CLI itself is never run. */
export async function apiEquivalents(connection: NatsConnection) {
  const { streams, consumers } = await jetstreamManager(connection, { timeout });
  async function request(subject: string, payload: string | Uint8Array = '') {
    const reply = await connection.request(subject, payload, { timeout });
    const answer = reply.data.length > 0 ? reply.json() : undefined;
    if (answer?.error) throw new Error(JSON.stringify(answer.error));
    return answer;
  }

  async function backUp() {
    const chunks = connection.subscribe(createInbox());
    const options = JSON.stringify({ deliver_subject: chunks.getSubject() });
    const { config, state } = await request(`$JS.API.STREAM.SNAPSHOT.${STREAM}`, options);
    const data: Uint8Array[] = [];
    for await (const chunk of chunks) {
      if (chunk.data.length === 0) break;
      data.push(chunk.data);
      chunk.respond();
    }
    return { config, state, data };
  }

  async function restore({ data, ...stream }) {
    const { deliver_subject } = await request(`$JS.API.STREAM.RESTORE.${STREAM}`, JSON.stringify(stream));
    for (const chunk of [...data, '']) await request(deliver_subject, chunk);
  }

  return {
    'nats micro ls': () => request('$SRV.INFO'),
    "nats request belfry.ops.status ''": () => request('belfry.ops.status'),
    'nats stream info BELFRY_EVENTS': () => streams.info(STREAM),
    'nats stream get BELFRY_EVENTS 42': (seq: number) => streams.getMessage(STREAM, { seq }),
    'nats stream get BELFRY_EVENTS --last-for belfry.events.refund.rejected': () =>
      streams.getMessage(STREAM, { last_by_subj: 'belfry.events.refund.rejected' }),
    'nats stream edit BELFRY_EVENTS --max-bytes 2GB --max-age 14d --force': () =>
      streams.update(STREAM, { max_bytes: 2 * 1024 ** 3, max_age: nanos(14 * 86_400_000) }),
    'nats stream backup BELFRY_EVENTS stream-backup': backUp,
    'nats stream rm BELFRY_EVENTS --force': () => streams.delete(STREAM),
    'nats stream restore stream-backup': restore,
    'nats consumer info BELFRY_EVENTS notification-writer': () => consumers.info(STREAM, WRITER),
    'nats consumer report BELFRY_EVENTS': () => consumers.list(STREAM).next(),
    'nats consumer edit BELFRY_EVENTS notification-writer --max-deliver 10 --force': (max_deliver: number) =>
      consumers.update(STREAM, WRITER, { max_deliver }),
    'nats consumer edit BELFRY_EVENTS notification-writer --wait 30s --force': (seconds: number) =>
      consumers.update(STREAM, WRITER, { ack_wait: nanos(seconds * 1000) }),
    'nats consumer pause BELFRY_EVENTS notification-writer 30m --force': () =>
      consumers.pause(STREAM, WRITER, new Date(Date.now() + 30 * 60_000)),
    'nats consumer resume BELFRY_EVENTS notification-writer --force': () => consumers.resume(STREAM, WRITER),
    'nats consumer rm BELFRY_EVENTS notification-writer --force': () => consumers.delete(STREAM, WRITER),
    "nats consumer add BELFRY_EVENTS sms --pull --filter 'belfry.events.wallet.>' --deliver new --ack explicit --max-pending 1000000 --defaults":
      () =>
        consumers.add(STREAM, {
          durable_name: 'sms',
          filter_subject: 'belfry.events.wallet.>',
          deliver_policy: 'new',
          ack_policy: 'explicit',
          max_ack_pending: 1_000_000,
        }),
    'nats consumer next BELFRY_EVENTS sms --no-ack': async (name: string) =>
      (await jetstream(connection).consumers.get(STREAM, name)).next(),
  };
}

/** Runs the one command that holds these words. */
export type RunNats = (words: string, argument?: unknown) => Promise<unknown>;

/** Makes those API calls on a server. */
export async function natsCli(connection: NatsConnection): Promise<RunNats> {
  const commands = Object.entries(await apiEquivalents(connection));
  return (words, argument) => {
    const matches = commands.filter(([command]) => command.includes(words));
    if (matches.length !== 1) throw new Error(`${matches.length} commands hold "${words}".`);
    return matches[0][1](argument);
  };
}
