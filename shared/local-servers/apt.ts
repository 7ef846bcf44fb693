import { existsSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { UsageError } from '../contract/errors.js';
import { Child } from './child.js';

const run = (command: string, args: string[]): Promise<void> => new Child(command, args).succeeded();

/** Where packages are unpacked. Root's cache is outside its home, which the user that runs PostgreSQL cannot enter. */
export function unpackedFolder(packages: string[]): string {
  const cache = process.getuid?.() === 0 ? '/var/cache' : process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return join(cache, 'belfry', packages.join('+'));
}

/** Whether this machine gets its packages from apt. */
export function hasApt(): boolean {
  return existsSync('/etc/debian_version');
}

/** The `LD_LIBRARY_PATH` of the programs unpacked in a folder. */
export async function libraryPath(folder: string): Promise<string> {
  const files = await readdir(folder, { recursive: true });
  const libraries = files.filter((file) =>
    /^(usr\/)?lib\/([^/]+-linux-[^/]+\/(pulseaudio\/)?)?lib[^/]+\.so/.test(file),
  );
  return [...new Set(libraries.map((file) => join(folder, dirname(file))))].join(':');
}

async function download(work: string, packages: string[]): Promise<string[]> {
  const archives = join(work, 'archives');
  await mkdir(join(work, 'lists/partial'), { recursive: true });
  await mkdir(join(archives, 'partial'), { recursive: true });
  // The system's dpkg status is only read, so that what is installed already is not fetched. Hooks would write there.
  const options = [
    `Dir::State=${work}`,
    `Dir::Cache=${work}`,
    'Dir::State::status=/var/lib/dpkg/status',
    'Debug::NoLocking=true',
    'Acquire::Languages=none',
    'Acquire::Retries=3',
  ].flatMap((option) => ['-o', option]);
  const config = join(work, 'apt.conf');
  await writeFile(config, '#clear APT::Update::Post-Invoke;\n#clear APT::Update::Post-Invoke-Success;\n');
  const apt = (...args: string[]): Promise<unknown> => run('apt-get', ['-qq', '-c', config, ...options, ...args]);
  // One broken source fails the update, though the others may have the packages.
  await apt('update').catch((error) => process.stderr.write(`${error.message}\n`));
  await apt('install', '--download-only', '--no-install-recommends', '--reinstall', ...packages);
  return (await readdir(archives)).filter((file) => file.endsWith('.deb')).map((file) => join(archives, file));
}

/** Unpacks packages from the machine's apt sources into their `unpackedFolder`, once. It installs nothing. */
export async function unpack(packages: string[]): Promise<void> {
  const folder = unpackedFolder(packages);
  if (existsSync(folder)) return;
  process.stderr.write(`Unpacking ${packages.join(' and ')} from apt into ${folder} (once) ...\n`);
  const cache = dirname(folder);
  if (await mkdir(cache, { recursive: true })) await chmod(cache, 0o755);
  const work = await mkdtemp(`${folder}.partial-`);
  try {
    await chmod(work, 0o755);
    const files = join(work, 'files');
    for (const archive of await download(work, packages)) await run('dpkg', ['-x', archive, files]);
    // The folder appears whole or not at all. Of two processes that unpack at once, the second finds it there.
    await rename(files, folder);
  } catch (error) {
    if (existsSync(folder)) return;
    throw new UsageError(`apt could not provide ${packages.join(' and ')}: ${(error as Error).message}`);
  } finally {
    await rm(work, { recursive: true, force: true });
  }
}
