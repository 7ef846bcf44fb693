import { createRoute } from '@hono/zod-openapi';
import { Target } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { IdPath } from '../../../shared/contract/http-requests.js';
import { NO_TARGET } from '../access-check.js';
import { succeed } from '../http/envelope.js';
import { type FamilyApp, type FamilyContext, operation, readRowId, responses } from './family.js';

/** `GET /{id}/target`. */
export function addTarget(app: FamilyApp, family: FamilyContext): void {
  const [exampleType = 'order_detail'] = family.catalog.targetTypes;
  const route = createRoute({
    method: 'get',
    path: '/{id}/target',
    ...operation(
      family,
      'Target',
      about('解析跳转目标，每次都检查权限', 'Resolve where it leads, checking access each time'),
    ),
    request: { params: IdPath },
    responses: responses(Target, { target_type: exampleType, target_id: '1001', target_key: null, available: true }),
  });
  app.openapi(route, async (context) => {
    const rowId = readRowId(context, context.req.valid('param').id);
    if (!rowId) return succeed(context, NO_TARGET);
    const recipient = context.get('recipient');
    const reference = await family.inbox.reference(recipient, rowId);
    return succeed(context, await family.checkAccess(recipient, reference));
  });
}
