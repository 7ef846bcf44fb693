import { z } from 'zod';
import { InvalidEventError } from '../contract/errors.js';
import { EXEMPTION } from '../masking/fields.js';
import { MISSING, readDirectly } from './field.js';
import { type JsonSchema, orAbsent } from './field-schemas.js';

/** The fields of an event's data, by name. */
export type Shape = Record<string, z.ZodType>;

/** The data as an entry reads it. */
export type Data<Fields extends Shape> = { [Name in keyof Fields]: z.output<Fields[Name]> };

type OptionalName<Fields extends Shape> = {
  [Name in keyof Fields]: undefined extends z.input<Fields[Name]> ? Name : never;
}[keyof Fields];

/** The data as a producer gives it. */
export type DataInput<Fields extends Shape> = {
  [Name in Exclude<keyof Fields, OptionalName<Fields>>]: z.input<Fields[Name]>;
} & { [Name in OptionalName<Fields>]?: z.input<Fields[Name]> | null };

/** A type of event that every installation has and that notifies nobody. */
export interface SystemType<Fields extends Shape, Meaning> {
  fields: Fields;
  /** Reads an event's data, or throws an `InvalidEventError`. */
  read(data: Record<string, unknown>): Meaning;
  /** The JSON Schema of the data that `read` accepts. */
  schema(): JsonSchema;
}

/** Whether a value stands for an absent one in any optional field. */
export const isEmpty = (value: unknown): boolean =>
  value === undefined || value === null || value === '' || (Array.isArray(value) && value.length === 0);

/** Whether an event may leave the field out. */
export function isOptional(schema: z.ZodType): boolean {
  return schema.safeParse(undefined).success;
}

/** The path of an issue, as far as the schema declares it: the keys of a record are the event's own text. */
function declaredPath(schema: z.core.$ZodType | undefined, path: readonly PropertyKey[]): string {
  const [key, ...rest] = path;
  if (key === undefined) return '';
  if (schema instanceof z.ZodArray) return `[${String(key)}]${declaredPath(schema.element, rest)}`;
  if (schema instanceof z.ZodObject && Object.hasOwn(schema.shape, key)) {
    return `.${String(key)}${declaredPath(schema.shape[String(key)], rest)}`;
  }
  if (schema instanceof z.ZodOptional) return declaredPath(schema.unwrap(), path);
  return typeof key === 'number' ? `[${key}]` : '';
}

/** An issue's message is never used, since a team's schema may put the value in it. */
function faultOf(issue: z.core.$ZodIssue): string {
  if (issue.code === 'custom' && typeof issue.params?.fault === 'string') return issue.params.fault;
  if (issue.code === 'invalid_type') return `must be of type ${issue.expected}`;
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.map(String).join(', ')}`;
  return `does not fit its schema (${issue.code})`;
}

function parseField(name: string, schema: z.ZodType, value: unknown): z.ZodSafeParseResult<unknown> {
  try {
    return schema.safeParse(value);
  } catch (cause) {
    throw new InvalidEventError(`data.${name} cannot be read: its schema threw an error.`, { cause });
  }
}

function readField(name: string, schema: z.ZodType, optional: boolean, value: unknown): unknown {
  const direct = readDirectly(schema, value);
  if (direct !== undefined) return direct;
  const { data, error } = parseField(name, schema, optional && isEmpty(value) ? undefined : value);
  const issue = error?.issues[0];
  if (!issue) return data;
  const fault = value === undefined || value === null ? MISSING : faultOf(issue);
  // Only the field knows its zero value: an id of 0 is absent, an amount of 0 is not.
  if (optional && fault === MISSING && issue.path.length === 0) return parseField(name, schema, undefined).data;
  throw new InvalidEventError(`data.${name}${declaredPath(schema, issue.path)} ${fault}.`);
}

/** Is told of a field that cannot be read. If it returns, the field is absent. */
type FaultHandler = (name: string, error: InvalidEventError) => void;

/** Makes the function that reads these fields, and no others, from an event's data, or throws an `InvalidEventError`. */
export function createReader<Fields extends Shape>(
  shape: Fields,
): (data: Record<string, unknown>, onFault?: FaultHandler) => Data<Fields> {
  const fields = Object.entries(shape).map(([name, schema]) => {
    const whenAbsent = schema.safeParse(undefined);
    return { name, schema, optional: whenAbsent.success, hasDefault: whenAbsent.data !== undefined };
  });
  return (data, onFault) => {
    const read: Record<string, unknown> = {};
    for (const { name, schema, optional, hasDefault } of fields) {
      const staysAbsent = optional && !hasDefault && isEmpty(data[name]);
      try {
        read[name] = staysAbsent ? undefined : readField(name, schema, optional, data[name]);
      } catch (error) {
        if (!onFault || !(error instanceof InvalidEventError)) throw error;
        onFault(name, error);
      }
    }
    return read as Data<Fields>;
  };
}

/** The JSON Schema of an event's data. */
type DataSchema = JsonSchema & { properties: Record<string, JsonSchema>; required: string[] };

const requiredIn = (shape: Shape): string[] =>
  Object.entries(shape).flatMap(([name, schema]) => (isOptional(schema) ? [] : [name]));

/** The JSON Schema of the data that `createReader` reads for these fields. */
export function jsonSchemaOf(shape: Shape): DataSchema {
  const schema = z.toJSONSchema(z.object(shape), {
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      // zod takes a field that is transformed or piped for a preprocessing step, and describes only what follows it.
      const source = zodSchema instanceof z.ZodPipe && zodSchema.in instanceof z.ZodTransform && zodSchema.in.meta();
      if (source && (source.type ?? source.anyOf)) {
        for (const key in jsonSchema) delete jsonSchema[key];
        Object.assign(jsonSchema, source, zodSchema.meta());
      }
      delete jsonSchema[EXEMPTION];
      // zod takes every field for optional, since it cannot look into one.
      if (zodSchema instanceof z.ZodObject) jsonSchema.required = requiredIn(zodSchema.shape);
    },
  }) as DataSchema;
  const properties = Object.entries(schema.properties).map(([name, property]) => [
    name,
    schema.required.includes(name) ? property : orAbsent(property, [null, '', []]),
  ]);
  return { ...schema, properties: Object.fromEntries(properties) };
}

/** The schema of the data in which an optional field is present. */
export function withField(shape: Shape, name: string): JsonSchema {
  const { properties, required } = jsonSchemaOf({ [name]: (shape[name] as z.ZodOptional<z.ZodType>).unwrap() });
  return { properties, required };
}
