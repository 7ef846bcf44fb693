import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Child } from '../../shared/local-servers/child.js';
import { freePort, LOOPBACK } from '../../shared/local-servers/ports.js';
import { findProgram, onPath } from '../../shared/local-servers/programs.js';
import { tempFolder } from './run.js';

const PGBOUNCER = {
  name: 'PgBouncer',
  minimum: '1.16',
  setting: 'PGBOUNCER_BIN',
  installed: [...onPath('pgbouncer'), '/usr/sbin/pgbouncer'],
  packages: ['pgbouncer'],
  unpacked: (folder: string) => [join(folder, 'usr/sbin/pgbouncer')],
  advice: 'Install it',
};

/** A PgBouncer in transaction mode in front of a test's database. It does not track named statements. */
export async function startPgBouncer(databaseUrl: string, { poolSize = 4 } = {}) {
  const { path, env } = await findProgram(PGBOUNCER);
  const url = new URL(databaseUrl);
  const [folder, port] = [tempFolder('pgbouncer'), await freePort()];
  const version = new Child(path, ['--version'], { env });
  await version.succeeded();
  const hasTracking = Number(version.output().match(/PgBouncer 1\.(\d+)/)?.[1]) >= 21;
  const config = `
[databases]
* = host=${LOOPBACK} port=${url.port}
[pgbouncer]
listen_addr = ${LOOPBACK}
listen_port = ${port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = ${folder}/users
pool_mode = transaction
default_pool_size = ${poolSize}
${hasTracking ? 'max_prepared_statements = 0' : ''}
`;
  writeFileSync(join(folder, 'users'), `"${url.username}" "${url.password}"\n`);
  writeFileSync(join(folder, 'pgbouncer.ini'), config);
  chmodSync(folder, 0o755);
  const user = process.getuid?.() === 0 ? ['--user=nobody'] : [];
  const pgbouncer = new Child(path, [...user, join(folder, 'pgbouncer.ini')], { env });
  await pgbouncer.waitFor(/process up/);
  url.port = String(port);
  return { url: url.href, stop: () => pgbouncer.end('SIGKILL') };
}
