import type { z } from 'zod';
import { UsageError } from '../contract/errors.js';
import { SETTINGS, type Setting } from './setting-schemas.js';

/** The name of an environment variable that Belfry reads. */
export type SettingName = keyof typeof SETTINGS;

type Value<Name extends SettingName> = z.output<(typeof SETTINGS)[Name]['schema']>;

/** Validated access to the environment. An error names the setting and never quotes it, since it may be a secret. */
export class Settings {
  constructor(private readonly env: NodeJS.ProcessEnv = process.env) {}

  /** The setting's value or default. An empty variable counts as unset. */
  optional<Name extends SettingName>(name: Name): Value<Name> | undefined {
    const setting: Setting = SETTINGS[name];
    const text = this.env[name] || setting.default;
    if (text === undefined) return undefined;
    const parsed = setting.schema.safeParse(text);
    if (!parsed.success) throw new UsageError(`${name} ${parsed.error.issues[0]?.message}.`);
    return parsed.data as Value<Name>;
  }

  /** The setting's value if it is set, and never its default. */
  given<Name extends SettingName>(name: Name): Value<Name> | undefined {
    return this.env[name] ? this.optional(name) : undefined;
  }

  /** As `optional`, for a setting that has a default or without which the caller cannot work. */
  get<Name extends SettingName>(name: Name): Value<Name> {
    const value = this.optional(name);
    if (value === undefined) throw new UsageError(`${name} is not set.`);
    return value;
  }
}
