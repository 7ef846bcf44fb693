import type { OpenAPIHono } from '@hono/zod-openapi';
import type { MiddlewareHandler } from 'hono';
import type { Catalog } from '../../../shared/catalog/catalog.js';
import type { Family } from '../../../shared/contract/constants.js';
import type { AccessCheck } from '../access-check.js';
import type { Env } from '../http/env.js';
import type { InboxQueries } from '../inbox/index.js';

/** The application that a family's routes are added to. */
export type FamilyApp = OpenAPIHono<Env>;

/** What the routes of one family are built on. */
export interface FamilyContext {
  name: Family;
  /** Finds the token's recipient, or refuses the request. */
  guard: MiddlewareHandler<Env>;
  inbox: InboxQueries;
  catalog: Catalog;
  /** The language of labels when a request names none, or one that the catalog lacks. */
  defaultLocale: string | undefined;
  checkAccess: AccessCheck;
}
