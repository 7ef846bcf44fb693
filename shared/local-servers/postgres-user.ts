import { execFileSync, spawnSync } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { UsageError } from '../contract/errors.js';
import { Child } from './child.js';
import type { Program } from './programs.js';

interface User {
  uid: number;
  gid: number;
}

function lookUp(name: string): User | undefined {
  const [uid, gid] = ['-u', '-g'].map((flag) => Number(spawnSync('id', [flag, name], { encoding: 'utf8' }).stdout));
  return uid && gid ? { uid, gid } : undefined;
}

/** PostgreSQL refuses to run as root, so a folder of root's is first handed to `postgres`, or to `nobody`. */
function ownerOf(folder: string): User {
  const owner = statSync(folder);
  if (owner.uid !== 0) return owner;
  const user = lookUp('postgres') ?? lookUp('nobody');
  if (!user) throw new UsageError('PostgreSQL cannot run as root, and there is no user "postgres" or "nobody".');
  execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, folder]);
  return user;
}

/** Runs a PostgreSQL program as the folder's owner. `args` is given a path by which that user reaches the folder. */
export function spawnAsOwner(program: Program, folder: string, args: (folder: string) => string[]): Child {
  const options = { cwd: '/', env: { LC_ALL: 'C', ...program.env }, orphanSignal: 'QUIT' } as const;
  if (process.getuid?.() !== 0) return new Child(program.path, args(folder), options);
  const { uid, gid } = ownerOf(folder);
  const reaches = (path: string): boolean => spawnSync('test', ['-x', path], { uid, gid, cwd: '/' }).status === 0;
  if (!reaches(program.path)) {
    throw new UsageError(`PostgreSQL cannot run as root, and user ${uid} cannot run ${program.path}: set PG_BIN_DIR.`);
  }
  // An inherited descriptor leads into the folder even under one that is closed to the user, such as /root.
  const descriptor = openSync(folder, 'r');
  try {
    const path = reaches(folder) ? folder : '/proc/self/fd/3';
    return new Child(program.path, args(path), { ...options, uid, gid, stdio: ['ignore', 'pipe', 'pipe', descriptor] });
  } finally {
    closeSync(descriptor);
  }
}
