import type { MiddlewareHandler } from 'hono';
import { z } from 'zod';
import { type ApiEnvelope, envelopeOf } from '../../../shared/contract/http.js';
import { API_ERRORS } from '../../../shared/contract/http-codes.js';
import { about } from '../../../shared/contract/http-descriptions.js';
import type { Env } from '../http/env.js';
import type { FamilyContext } from './family.js';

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
