import type { z } from 'zod';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Locale } from '../../../shared/contract/constants.js';
import type { Database } from '../../../shared/database/database.js';
import type { AccessCheck } from '../access-check.js';
import type { Scope } from '../inbox/scope.js';

/** What routes are built on. */
export interface Backend {
  database: Database;
  /** How many statements that serve a single request one route may run at a time. */
  statements: number;
  catalog: Catalog;
  locale: Locale;
  checkAccess: AccessCheck;
}

/** An authenticated request, with its input checked against the route's schemas. */
export interface Call<Input> {
  recipientId: string;
  /** The `{id}` of the path; undefined if it is too large for any row to have it. */
  id: string | undefined;
  query: Input;
  body: Input;
}

/** One route, declared once for the server and for the OpenAPI document. */
export interface Route<Input = unknown, Data = unknown> {
  name: string;
  method: 'get' | 'put';
  /** The path below the family's own. */
  path: string;
  adminOnly?: boolean;
  summary: { description: string };
  query?: z.ZodObject & z.ZodType<Input>;
  body?: z.ZodType<Input>;
  data: z.ZodType<Data>;
  /** Makes the route's handler for one family. It gives the data, or the data's JSON text. */
  handler(backend: Backend, scope: Scope): { answer(call: Call<Input>): Promise<Data | string> }['answer'];
}

/** Ties a handler's types to its route's schemas. */
export function route<Input, Data>(declaration: Route<Input, Data>): Route {
  return declaration;
}
