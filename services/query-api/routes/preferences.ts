import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { about } from '../../../shared/contract/http-fields.js';
import { Preferences } from '../../../shared/contract/http-requests.js';
import { succeed } from '../http/envelope.js';
import { JSON_BODY, withoutRecipientId } from '../http/validation.js';
import { type FamilyApp, type FamilyContext, jsonBody, operation, responses } from './family.js';
import { typesOf } from './labels.js';

/** `GET` and `PUT /preferences`. */
export function addPreferences(app: FamilyApp, family: FamilyContext): void {
  const mutableTypes = typesOf(family).flatMap(({ type, can_mute }) => (can_mute ? [type] : []));
  const example = { muted_types: mutableTypes.slice(0, 1) };

  const read = createRoute({
    method: 'get',
    path: '/preferences',
    ...operation(family, 'Preferences', about('已静音的类型', 'List the muted types')),
    responses: responses(Preferences, example),
  });
  app.openapi(read, async (context) => {
    return succeed(context, { muted_types: await family.inbox.preferences(context.get('recipient')) });
  });

  const replace = createRoute({
    method: 'put',
    path: '/preferences',
    ...operation(family, 'SetPreferences', about('替换已静音的类型', 'Replace the muted types'), JSON_BODY),
    request: { body: { required: true, ...jsonBody(z.preprocess(withoutRecipientId, Preferences), example) } },
    responses: responses(Preferences, example),
  });
  app.openapi(replace, async (context) => {
    const stored = await family.inbox.setPreferences(context.get('recipient'), context.req.valid('json').muted_types);
    return succeed(context, { muted_types: stored });
  });
}
