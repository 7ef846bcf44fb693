import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import { inLocale } from '../../../shared/catalog/locale.js';
import { CategoryInfo, TypeInfo } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { LocaleQuery } from '../../../shared/contract/http-requests.js';
import { succeed } from '../http/envelope.js';
import { entriesFor, isVisible } from '../inbox/family-scope.js';
import { type FamilyApp, type FamilyContext, operation, responses } from './family.js';

/** The categories that a family sees, but for those whose types are all for the other. One without types may have rows. */
function categoriesOf(family: FamilyContext, locale?: string): CategoryInfo[] {
  const { scope, catalog } = family;
  const withOwnType = new Set(entriesFor(scope, catalog).map(([, entry]) => entry.category));
  const withAnyType = new Set([...catalog.entries.values()].map((entry) => entry.category));
  return [...catalog.categories]
    .filter(([category]) => (withAnyType.has(category) ? withOwnType.has(category) : isVisible(scope, category)))
    .map(([category, { label, icon, tab }]) => ({
      category,
      label: inLocale(label, locale, family.defaultLocale),
      icon: icon ?? null,
      tab: tab ? inLocale(tab, locale, family.defaultLocale) : null,
    }));
}

/** The types that a family can receive, with their labels in the given language. */
export function typesOf(family: FamilyContext, locale?: string): TypeInfo[] {
  return entriesFor(family.scope, family.catalog).map(([type, { category, label, canMute }]) => ({
    type,
    category,
    label: inLocale(label, locale, family.defaultLocale),
    can_mute: canMute === true,
  }));
}

/** `GET /categories`. */
export function addCategories(app: FamilyApp, family: FamilyContext): void {
  const route = createRoute({
    method: 'get',
    path: '/categories',
    ...operation(family, 'Categories', about('可能收到的类别', 'List the categories that the caller can receive')),
    request: { query: LocaleQuery },
    responses: responses(z.array(CategoryInfo), categoriesOf(family, 'en').slice(0, 2)),
  });
  app.openapi(route, (context) => succeed(context, categoriesOf(family, context.req.valid('query').locale)));
}

/** `GET /types`. */
export function addTypes(app: FamilyApp, family: FamilyContext): void {
  const route = createRoute({
    method: 'get',
    path: '/types',
    ...operation(family, 'Types', about('可能收到的通知类型', 'List the types that the caller can receive')),
    request: { query: LocaleQuery },
    responses: responses(z.array(TypeInfo), typesOf(family, 'en').slice(0, 2)),
  });
  app.openapi(route, (context) => succeed(context, typesOf(family, context.req.valid('query').locale)));
}
