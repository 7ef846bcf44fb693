import type { OpenAPIHono } from '@hono/zod-openapi';
import type { Context, MiddlewareHandler } from 'hono';
import { z } from 'zod';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Family } from '../../../shared/contract/constants.js';
import { type ApiEnvelope, envelopeOf } from '../../../shared/contract/http.js';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { about } from '../../../shared/contract/http-fields.js';
import type { AccessCheck } from '../access-check.js';
import type { Env } from '../http/env.js';
import type { FamilyScope } from '../inbox/family-scope.js';
import type { InboxQueries } from '../inbox/index.js';
import { toRowId } from '../inbox/opaque-values.js';

/** The application that a family's routes are added to. */
export type FamilyApp = OpenAPIHono<Env>;

/** What the routes of one family are built on. */
export interface FamilyContext {
  name: Family;
  scope: FamilyScope;
  /** Finds the token's recipient, or refuses the request. */
  guard: MiddlewareHandler<Env>;
  inbox: InboxQueries;
  catalog: Catalog;
  /** The language of labels when a request names none, or one that the catalog lacks. */
  defaultLocale: string | undefined;
  checkAccess: AccessCheck;
}

/** A request or an answer with a JSON body, as `createRoute` takes it. */
interface JsonMessage<Schema> {
  description: string;
  content: { 'application/json': { schema: Schema; example?: unknown } };
}

/** The parts of a route that follow from its family and its name. */
interface Operation {
  operationId: string;
  summary: string;
  tags: string[];
  security: Record<string, string[]>[];
  middleware: MiddlewareHandler<Env>[];
}

const Failure = envelopeOf(z.null()).meta({ id: 'Failure' });

function describeFailures(): Record<never, JsonMessage<typeof Failure>> {
  const errors = Object.values(API_ERRORS).filter(({ status }) => status !== 404);
  return Object.fromEntries(
    errors.map(({ status }) => {
      const codes = errors.filter((error) => error.status === status).map(({ code, msg }) => `${code}: ${msg}`);
      return [status, { description: codes.join(' '), content: { 'application/json': { schema: Failure } } }];
    }),
  );
}

/** Names a route in the OpenAPI document, and puts its family's token check before any other middleware. */
export function operation(
  { name: family, guard }: FamilyContext,
  name: string,
  summary: { description: string },
  middleware: MiddlewareHandler<Env>[] = [],
): Operation {
  return {
    operationId: family + name,
    summary: summary.description,
    tags: [family],
    security: [{ [family]: [] }],
    middleware: [guard, ...middleware],
  };
}

/** The names of the catalog's categories. */
export function categoriesIn({ catalog }: FamilyContext): string[] {
  return [...catalog.categories.keys()];
}

/** A route's JSON body, with an example. */
export function jsonBody<Schema extends z.ZodType>(schema: Schema, example: z.output<Schema>): JsonMessage<Schema> {
  return { ...about('JSON 对象', 'A JSON object'), content: { 'application/json': { schema, example } } };
}

/** A route's answers: a success that has this data, with an example, and the failures that all routes share. */
export function responses<Data>(
  data: z.ZodType<Data>,
  exampleData: NoInfer<Data>,
): { 200: JsonMessage<z.ZodType<ApiEnvelope<Data>>> } {
  const example = { code: 0, msg: 'ok', data: exampleData, timestamp: '2027-01-02T03:04:05.678Z' };
  const content = { 'application/json': { schema: envelopeOf(data), example } };
  return { 200: { ...about('成功', 'Success'), content }, ...describeFailures() };
}

/** Reads a path's digits as a row's id, and notes it for the access log. It is undefined if no row can have it. */
export function readRowId(context: Context<Env>, digits: string): string | undefined {
  const rowId = toRowId(digits);
  context.set('notificationId', rowId);
  return rowId;
}
