import { createRoute } from '@hono/zod-openapi';
import { z } from 'zod';
import type { Entry } from '../../../shared/catalog/entry.js';
import { inLocale } from '../../../shared/catalog/locale.js';
import { CategoryInfo, TypeInfo } from '../../../shared/contract/http.js';
import { about } from '../../../shared/contract/http-fields.js';
import { LocaleQuery } from '../../../shared/contract/http-requests.js';
import { succeed } from '../http/envelope.js';
import { isVisible } from '../inbox/family-scope.js';
import type { FamilyApp, FamilyContext } from './family.js';
import { operation, responses } from './family.js';

function isListedFor(family: FamilyContext, { listedFor }: Entry): boolean {
  return listedFor === undefined || listedFor === (family.name === 'admin' ? 'accounts' : 'customers');
}

function categoriesOf(family: FamilyContext, locale?: string): CategoryInfo[] {
  return [...family.catalog.categories]
    .filter(([category]) => isVisible(family.scope, category))
    .map(([category, { label, icon, tab }]) => ({
      category,
      label: inLocale(label, locale, family.defaultLocale),
      icon: icon ?? null,
      tab: tab ? inLocale(tab, locale, family.defaultLocale) : null,
    }));
}

/** The types that a family can receive, with their labels in the given language. */
export function typesOf(family: FamilyContext, locale?: string): TypeInfo[] {
  return [...family.catalog.entries]
    .filter(([, entry]) => isVisible(family.scope, entry.category) && isListedFor(family, entry))
    .map(([type, { category, label, canMute }]) => ({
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
