import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parse, parseAllDocuments } from 'yaml';
import { ROOT } from '../support/run.js';

type Values = Record<string, string>;

/** One container, as Compose or Kubernetes would start it. */
export interface Workload {
  host: string;
  image: 'belfry' | 'nats';
  job: boolean;
  /** What runs in place of the image's entrypoint. */
  command?: string[];
  args: string[];
  env: Values;
  /** Mounted files, by path. */
  files: Values;
  probes: ({ port: number; path: string } | { exec: string[] })[];
  /** Where requests from outside arrive. */
  publicPort?: number;
}

/** A file of the checkout. */
export const read = (...path: string[]): string => readFileSync(join(ROOT, ...path), 'utf8');

/** Every document in a YAML text. */
export const documents = (text: string) => parseAllDocuments(text).map((document) => document.toJS());

/** What `deploy/new-secrets.sh` prints. */
export const newSecrets = (...args: string[]) =>
  parseEnv(execFileSync(join(ROOT, 'deploy/new-secrets.sh'), args, { encoding: 'utf8' })) as Values;

function must<T>(value: T | undefined, what: string): T {
  if (value === undefined) throw new Error(`${what} does not exist.`);
  return value;
}

/** The Compose file, with its variables filled in from `.env`. */
export function readCompose(dotenv: Values) {
  const fill = (_, name, operator, rest) => must(dotenv[name] ?? (operator === '-' ? rest : undefined), name);
  return parse(read('docker-compose.yml').replace(/\$\{(\w+):([?-])(.*?)\}/g, fill), { merge: true });
}

/** The containers of a Compose project, apart from PostgreSQL. */
export function composeWorkloads({ services: { postgres: _, nats, ...services } }, dotenv: Values): Workload[] {
  const health = new URL(nats.healthcheck.test.at(-1));
  const mount = must(
    nats.volumes.find((volume) => volume.startsWith('./deploy/nats:')),
    'The mount',
  ).split(':')[1];
  const files = ['single.conf', 'permissions.conf'].map((file) => [`${mount}/${file}`, read('deploy/nats', file)]);
  const server = { host: 'nats', image: 'nats', job: false, args: nats.command, env: nats.environment };
  return [
    { ...server, files: Object.fromEntries(files), probes: [{ port: Number(health.port), path: health.pathname }] },
    ...Object.entries(services).map(([host, service]) => ({
      host,
      image: 'belfry',
      job: !service.restart,
      command: service.entrypoint,
      args: service.command,
      env: Object.fromEntries(
        Object.entries(service.environment).map(([name, value]) => [name, value ?? dotenv[name]]),
      ),
      files: {},
      probes: service.healthcheck ? [{ exec: service.healthcheck.test.slice(1) }] : [],
      publicPort: service.ports && Number(service.ports[0].split(':').at(-1)),
    })),
  ];
}

/** The resources and generated ConfigMaps of a kustomization without patches. Others need the real `kubectl`. */
export function collect(folder: string) {
  const { resources = [], configMapGenerator = [], patches } = parse(read(folder, 'kustomization.yaml'));
  if (patches) throw new Error(`${folder} has patches.`);
  const objects = resources
    .map((resource) => join(folder, resource))
    .flatMap((path) => (existsSync(join(ROOT, path, 'kustomization.yaml')) ? collect(path) : documents(read(path))));
  for (const { name, literals = [], files = [], behavior } of configMapGenerator) {
    const data = { ...parseEnv(literals.join('\n')), ...Object.fromEntries(files.map((it) => [it, read(folder, it)])) };
    if (behavior === 'merge') Object.assign(find(objects, 'ConfigMap', name).data, data);
    else objects.push({ kind: 'ConfigMap', metadata: { name }, data });
  }
  return objects;
}

const find = (objects, kind, name) => objects.find((object) => object.kind === kind && object.metadata.name === name);

/** The containers of Kubernetes objects, apart from PostgreSQL: one for a Deployment, and each of a StatefulSet. */
export function kubernetesWorkloads(objects): Workload[] {
  const dataOf = (kind, { name, optional }) => must(find(objects, kind, name)?.data ?? (optional && {}), name);
  function toWorkload({ kind, metadata, spec }, pod: string): Workload {
    const { containers, volumes } = spec.template.spec;
    const [{ command, args, env, envFrom = [], ports, volumeMounts, ...container }] = containers;
    const settings = Object.assign({}, ...envFrom.map(({ configMapRef }) => dataOf('ConfigMap', configMapRef)));
    for (const { name, value, valueFrom } of env) {
      const ref = valueFrom?.secretKeyRef;
      settings[name] = ref ? must(dataOf('Secret', ref)[ref.key] ?? (ref.optional && ''), ref.key) : (value ?? pod);
    }
    const files = volumes.flatMap(({ name, configMap, secret, emptyDir }) => {
      if (emptyDir) return [];
      const { mountPath } = volumeMounts.find((mount) => mount.name === name);
      const data = secret ? dataOf('Secret', { name: secret.secretName }) : dataOf('ConfigMap', configMap);
      return Object.entries(data).map(([file, text]) => [`${mountPath}/${file}`, text]);
    });
    const portOf = (name) => ports.find((port) => port.name === name).containerPort;
    const probes = [container.startupProbe, container.livenessProbe, container.readinessProbe].filter(Boolean);
    const target = find(objects, 'Service', metadata.name)?.spec.ports[0].targetPort;
    return {
      host: kind === 'StatefulSet' && spec.replicas > 1 ? `${pod}.${spec.serviceName}` : metadata.name,
      image: container.name,
      job: kind === 'Job',
      command,
      args,
      env: settings,
      files: Object.fromEntries(files),
      probes: probes.map(({ httpGet }) => ({ path: httpGet.path, port: portOf(httpGet.port) })),
      publicPort: target && portOf(target),
    };
  }
  return objects
    .filter(({ spec, metadata }) => spec?.template && metadata.name !== 'postgres')
    .flatMap((object) => {
      const pods = object.kind === 'StatefulSet' ? object.spec.replicas : 1;
      return Array.from({ length: pods }, (_, i) => toWorkload(object, `${object.metadata.name}-${i}`));
    });
}

/** An object that the deployment refers to, and that its user creates. */
export const supplied = (kind: string, name: string, data: Values) => ({ kind, metadata: { name }, data });
