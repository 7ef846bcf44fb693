import { closeSync, openSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Child } from '../../../dist/shared/local-servers/child.js';
import { startNats } from '../../../dist/shared/local-servers/nats.js';
import { freePort, LOOPBACK } from '../../../dist/shared/local-servers/ports.js';

/** The checkout that holds this benchmark. */
export const THIS_CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));

/** The built `belfry` command of a checkout. */
export const cliOf = (checkout) => join(checkout, 'dist/services/cli/main.js');

/** Polls until the condition holds. */
export async function until(what, condition, { seconds = 60, everyMs = 20 } = {}) {
  const deadline = performance.now() + seconds * 1000;
  while (!(await condition())) {
    if (performance.now() > deadline) throw new Error(`Waited ${seconds} s in vain for ${what}.`);
    await pause(everyMs);
  }
}

/** Runs a program to its end, and returns what it printed. */
export async function runProgram({ path, env }, args) {
  const child = new Child(path, args, { env });
  await child.succeeded();
  return child.output();
}

/** Runs `belfry` to its end, with no settings but these. */
export function runCli(args, env = {}, checkout = THIS_CHECKOUT) {
  return runProgram({ path: process.execPath, env }, [cliOf(checkout), ...args]);
}

/** Starts a Node program with no settings but these. Its log goes to a file, which costs the harness nothing. */
export async function startNode(lab, args, env) {
  const log = join(await lab.scratch(), 'log');
  const descriptor = openSync(log, 'w');
  const child = new Child(process.execPath, args, { env, stdio: ['ignore', descriptor, 'pipe'] });
  closeSync(descriptor);
  lab.defer(() => child.end('SIGTERM'));
  return Object.assign(child, { log });
}

/** Starts the lab's `belfry` with these arguments, under the profiler if that was asked for. */
export function startCli(lab, args, env) {
  const { profile } = lab.options;
  const name = `${lab.label}.${args[0]}.${Date.now()}.cpuprofile`.replaceAll(' ', '-');
  const flags = profile ? ['--cpu-prof', `--cpu-prof-dir=${resolve(profile)}`, `--cpu-prof-name=${name}`] : [];
  return startNode(lab, [...flags, cliOf(lab.checkout), ...args], env);
}

/** Starts a NATS and the named services with their default settings, and waits until they are ready. */
export async function startBelfry(lab, database, names, more = {}) {
  const nats = await startNats({ dataDir: await lab.scratch() });
  lab.defer(() => nats.kill());
  const env = { DATABASE_URL: database.url, NATS_URL: nats.url, HOST: LOOPBACK, PORT: await freePort(), ...more };
  const services = {};
  const probes = [];
  for (const name of names) {
    const port = await freePort();
    const child = await startCli(lab, [name], { ...env, OPS_PORT: port });
    services[name] = child;
    probes.push(async () => {
      if (!child.running) throw new Error(`${name} ended: ${child.output()}`);
      return (await fetch(`http://${LOOPBACK}:${port}/readyz`, { method: 'HEAD' }).catch(() => undefined))?.ok;
    });
  }
  for (const probe of probes) await until('the services to be ready', probe, { everyMs: 50 });
  return { env, nats, services, url: `http://${LOOPBACK}:${env.PORT}` };
}
