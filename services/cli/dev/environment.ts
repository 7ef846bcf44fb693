import { resolve } from 'node:path';
import { LOOPBACK } from '../../../shared/local-servers/ports.js';
import { SETTINGS } from '../../../shared/runtime/setting-schemas.js';
import { type SettingName, Settings } from '../../../shared/runtime/settings.js';
import type { DevState } from './data-folder.js';

// These could lead a trial to a real server, open it to the network, or refuse the tokens that it signs.
const IGNORED = /^(DATABASE_URL|OUTBOX_.*|NATS_.*|STREAM_REPLICAS|HOST|OPS_PORT|.*_(JWKS|AUTH)_URL)$/;

const given = (): SettingName[] => (Object.keys(SETTINGS) as SettingName[]).filter((name) => process.env[name]);

/** The settings in the environment that `belfry dev` does not use. */
export function ignoredSettings(): SettingName[] {
  return given().filter((name) => IGNORED.test(name));
}

/** The user's settings that apply, such as `CATALOG` and `LOCALE`. It throws if one is wrong. */
export function userEnvironment(): NodeJS.ProcessEnv {
  const names = given().filter((name) => !IGNORED.test(name));
  for (const name of names) new Settings().get(name);
  const env = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  // Operator commands read it from other folders.
  return env.CATALOG ? { ...env, CATALOG: resolve(env.CATALOG) } : env;
}

/** The settings that the services start from, before the servers' URLs and the ports are known. */
export function baseEnvironment({ secrets }: DevState): NodeJS.ProcessEnv {
  return {
    LOG_LEVEL: 'warn',
    ADMIN_JWT_SECRET: secrets.admin,
    CUSTOMER_JWT_SECRET: secrets.customer,
    HOST: LOOPBACK,
    OPS_PORT: '0',
  };
}
