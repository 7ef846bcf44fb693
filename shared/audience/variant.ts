/** A person's language and time zone. Null stands for the default. */
export interface Variant {
  locale: string | null;
  timeZone: string | null;
}

/** Reads a variant as `belfry_member` writes it: the two with a space between them, of which one may be empty. */
export function parseVariant(variant: string | null): Variant {
  const [locale, timeZone] = variant?.split(' ') ?? [];
  return { locale: locale || null, timeZone: timeZone || null };
}
