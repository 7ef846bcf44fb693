// A snapshot replaces all that was known, so a misspelt `deleted` or `roles` must not pass for an absent one. Yet a
// person must be disabled on time whatever else is wrong. This file decides which faults refuse a snapshot.

import type { Values } from '../contract/envelope.js';
import type { InvalidEventError } from '../contract/errors.js';
import { createReader, type Data, isEmpty, isOptional, jsonSchemaOf, type Shape, type SystemType } from './data.js';
import { toFlag } from './field.js';
import { type JsonSchema, OFF, ON } from './field-schemas.js';
import { memoize } from './memoize.js';
import { isMisspelling, MAX_KEY_LENGTH, misspelt, stylesOf } from './misspelling.js';

/** A field without which a snapshot was applied. The reason quotes no value. */
export interface UnusableField {
  field: string;
  reason: string;
}

/** A change, with what any directory event may add to it. */
export type Snapshot<Change> = Change & {
  /** When it was read from its source, if that was before it was published. A change published since then wins. */
  taken_at?: Date;
  /** Absent if every field was usable. */
  unusable?: UnusableField[];
};

interface SnapshotDefinition<Fields extends Shape, Change> {
  fields: Fields;
  /** The fields that say what is changed. Nothing can be applied without them and the `version`. */
  identifiedBy: readonly (keyof Fields)[];
  /** The flags that disable or remove something, each with the value that does. */
  removedBy: Record<string, boolean>;
  /** The fields that never refuse a snapshot. They are read under a misspelt key too. */
  preferences?: readonly string[];
  toChange(data: Data<Fields>): Change;
  /** What `toChange` requires, as JSON Schema. */
  rules?(): JsonSchema;
}

const CACHED_KEYS = 1000;

/** What other systems call a field. */
const OTHER_NAMES: Record<string, string[]> = {
  deleted: ['deleted_at', 'deleted_on', 'deleted_time', 'delete_time'],
  locale: ['language', 'lang'],
  time_zone: ['tz'],
};

const namesOf = (name: string): string[] => [name, ...(OTHER_NAMES[name] ?? [])];

// What Go, MySQL and Unix have for a time that was never set.
const NEVER = /^(?:000[01]-|1970-01-01)/;

/** Whether a value says nothing under any key. Go's `sql.NullTime` is an object with `Valid`. */
function isUnset(value: unknown): boolean {
  if (isEmpty(value) || toFlag(value) === false) return true;
  return typeof value === 'string' ? NEVER.test(value) : (value as { Valid?: unknown }).Valid === false;
}

const EMPTY: JsonSchema = { enum: [null, '', []] };
const UNSET: JsonSchema = {
  anyOf: [
    EMPTY,
    OFF,
    { type: 'string', pattern: NEVER.source },
    { type: 'object', properties: { Valid: { const: false } }, required: ['Valid'] },
  ],
};

const isEssential = (identifiedBy: readonly PropertyKey[], name: string): boolean =>
  name === 'version' || identifiedBy.includes(name);

/** The optional fields, for which another key may have been meant. */
const mistakableIn = (fields: Shape): string[] =>
  Object.entries(fields).flatMap(([name, schema]) => (isOptional(schema) && name !== 'taken_at' ? [name] : []));

function createSnapshotReader<Fields extends Shape, Change extends object>(
  definition: SnapshotDefinition<Fields, Change>,
): (sent: Values) => Snapshot<Change> {
  const { fields, identifiedBy, removedBy, preferences = [], toChange } = definition;
  const read = createReader(fields);
  const mistakable = mistakableIn(fields);
  const fieldMeantBy = memoize(
    CACHED_KEYS,
    (key: string) => mistakable.find((name) => namesOf(name).some((each) => isMisspelling(key, each))) ?? null,
  );
  const isRemoval = (sent: Values): boolean =>
    Object.entries(removedBy).some(([name, on]) => toFlag(sent[name]) === on);
  // Null says that there are no roles or no owner, but it does not say that somebody is not deleted.
  const isStated = (sent: Values, name: string): boolean => (name in removedBy ? !isEmpty(sent[name]) : name in sent);

  return (sent) => {
    let unusable: UnusableField[] | undefined;
    const tolerate = (field: string, error: InvalidEventError): void => {
      if (!preferences.includes(field) && !isRemoval(sent)) throw error;
      unusable = [...(unusable ?? []), { field, reason: error.message }];
    };

    let data = sent;
    for (const key in sent) {
      if (key in fields || key.length > MAX_KEY_LENGTH) continue;
      const name = fieldMeantBy(key);
      if (name === null || isUnset(sent[key])) continue;
      if (preferences.includes(name)) data = isEmpty(data[name]) ? { ...data, [name]: sent[key] } : data;
      else if (!isStated(sent, name)) tolerate(name, misspelt(key, name));
    }
    const values = read(data, (name, error) => {
      if (isEssential(identifiedBy, name)) throw error;
      // What deletes someone need not also say that they are disabled.
      if (isEmpty(data[name]) && isRemoval(sent)) return;
      tolerate(name, error);
    });

    const change: Snapshot<Change> = toChange(values);
    const takenAt: unknown = values.taken_at;
    if (takenAt instanceof Date) change.taken_at = takenAt;
    if (unusable) change.unusable = unusable;
    return change;
  };
}

/** The schema that refuses a field under another of its names, unless it is `stated` under its own. */
function spelling(name: string, stated: JsonSchema): JsonSchema {
  const patternProperties = Object.fromEntries(namesOf(name).map((each) => [stylesOf(each), UNSET]));
  return { anyOf: [{ properties: { [name]: stated }, required: [name] }, { patternProperties }] };
}

function snapshotSchema<Fields extends Shape>(definition: SnapshotDefinition<Fields, unknown>): JsonSchema {
  const { fields, identifiedBy, removedBy, preferences = [], rules } = definition;
  const { properties, required, ...header } = jsonSchemaOf(fields);
  const essential = (name: string): boolean => isEssential(identifiedBy, name);
  const decisive = (name: string): boolean => !essential(name) && !preferences.includes(name);
  const propertiesOf = (isChecked: (name: string) => boolean): JsonSchema =>
    Object.fromEntries(Object.entries(properties).map(([name, schema]) => [name, isChecked(name) ? schema : {}]));

  const whole = {
    properties: propertiesOf(decisive),
    required,
    allOf: mistakableIn(fields)
      .filter((name) => !preferences.includes(name))
      .map((name) => spelling(name, name in removedBy ? { not: EMPTY } : {})),
  };
  const removals = Object.entries(removedBy).map(([name, on]) => ({
    properties: { [name]: on ? ON : OFF },
    required: [name],
  }));
  return {
    ...header,
    properties: propertiesOf(essential),
    required: required.filter(essential),
    anyOf: [whole, ...removals],
    ...rules?.(),
  };
}

/** Declares a type of directory event. */
export function snapshotType<Fields extends Shape, Change extends object>(
  definition: SnapshotDefinition<Fields, Change>,
): SystemType<Fields, Snapshot<Change>> {
  return {
    fields: definition.fields,
    read: createSnapshotReader(definition),
    schema: () => snapshotSchema(definition),
  };
}
