import { performance } from 'node:perf_hooks';
import pg from 'pg';

const QUIET_MS = 1500;
const PROBE_TIMEOUT_MS = 1250;
const TOO_MANY_CONNECTIONS = '53300';

// A statement that the server has long been waiting to receive, or to answer, was cut off in the middle.
const LONG_RUNNING = `
  SELECT query FROM pg_stat_activity
  WHERE usename = current_user AND datname = current_database() AND pid <> pg_backend_pid()
    AND (state = 'disabled' OR state = 'active' AND query_start < now() - interval '500 ms'
      AND (wait_event_type IS DISTINCT FROM 'Client' OR query_start > now() - interval '10 s'))`;

/** A statement that waits for a connection, or since `sentAt` for its answer. */
export interface Watched {
  text: string;
  sentAt: number | undefined;
}

/**
 * Tells a slow statement from a silent connection, which no fixed time-out can. When an answer is late, it asks the
 * server over a new connection whether the statement is still running.
 */
export class Watchdog {
  private probe: Promise<string[]> | undefined;

  constructor(private readonly connectionString: string) {}

  /** Calls `onLost` if the statement is found lost, until the returned function is called. */
  watch(statement: Watched, onLost: (error: unknown) => void): () => void {
    let watching = true;
    const check = async (): Promise<void> => {
      const wasLate = statement.sentAt !== undefined && performance.now() - statement.sentAt > QUIET_MS / 2;
      try {
        this.probe ??= this.longRunning().finally(() => {
          this.probe = undefined;
        });
        // The server cuts the text short, so it is compared as a prefix.
        const running = (await this.probe).some((query) => statement.text.startsWith(query));
        if (!watching) return;
        if (running || !wasLate) timer = setTimeout(check, QUIET_MS);
        // It may just have ended, with its answer on the way.
        else timer = setTimeout(onLost, QUIET_MS / 2, new Error('the connection went silent'));
      } catch (error) {
        if (watching) onLost(error);
      }
    };
    let timer: NodeJS.Timeout = setTimeout(check, QUIET_MS);
    return () => {
      watching = false;
      clearTimeout(timer);
    };
  }

  private async longRunning(): Promise<string[]> {
    const client = new pg.Client({
      connectionString: this.connectionString,
      connectionTimeoutMillis: PROBE_TIMEOUT_MS,
      query_timeout: PROBE_TIMEOUT_MS,
    }).on('error', () => undefined);
    const loop = performance.eventLoopUtilization();
    try {
      await client.connect();
      return (await client.query<{ query: string }>(LONG_RUNNING)).rows.map((row) => row.query);
    } catch (error) {
      // A server that is too busy to be asked is alive, and may be running anything.
      if (error instanceof pg.DatabaseError && error.code === TOO_MANY_CONNECTIONS) return [''];
      // Nor is it the server's fault if this process was too busy to hear it in time.
      const { active, utilization } = performance.eventLoopUtilization(loop);
      if (active > PROBE_TIMEOUT_MS / 2 && utilization > 0.9) return [''];
      throw error;
    } finally {
      void client.end();
    }
  }
}
