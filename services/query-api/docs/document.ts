// The parts of an OpenAPI document that the reference page shows.
import type { Family } from '../../../shared/contract/constants.js';

/** A JSON Schema. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  format?: string;
  enum?: string[];
  items?: Schema;
  properties?: Record<string, Schema>;
  description?: string;
}

/** A request's body, or an answer. */
export interface Message {
  required?: boolean;
  content: { 'application/json': { schema: Schema; example?: unknown } };
}

/** A parameter in the path or in the query. */
export interface Parameter {
  name: string;
  in: string;
  schema: Schema & { example?: unknown };
}

/** One method on one path. */
export interface Operation {
  operationId: string;
  summary: string;
  tags: string[];
  parameters?: Parameter[];
  requestBody?: Message;
  responses: { 200: Message };
}

/** The whole document. */
export interface OpenApiDocument {
  info: { title: string; version: string; description: string };
  tags: { name: Family; description: string }[];
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, Schema>; securitySchemes: Record<string, { description: string }> };
}
