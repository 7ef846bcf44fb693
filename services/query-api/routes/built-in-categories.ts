import { CATEGORIES, CUSTOMER_CATEGORIES } from '../../../shared/contract/constants.js';

type Labels = Partial<Record<string, string>>;

/** The built-in categories, until the catalog has its own. */
export const categories = new Map<
  (typeof CATEGORIES)[number],
  { label: Labels; customers: boolean; icon?: string; tab?: Labels }
>(
  CATEGORIES.map((name) => [name, { label: { en: name }, customers: CUSTOMER_CATEGORIES.some((one) => one === name) }]),
);

/** The label in that language, else in the fallback, else the first. */
export function inLocale(labels: Labels, locale: string | undefined, fallback: string): string {
  return labels[locale ?? fallback] ?? labels[fallback] ?? String(Object.values(labels)[0]);
}
