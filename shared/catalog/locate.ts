import { type Audience, readAudience } from './audience.js';
import type { Catalog } from './catalog.js';
import { createReader } from './data.js';
import { type Draft, readTarget, readTenant, type StoredTarget } from './draft.js';
import { callEntry, type Entry } from './entry.js';

type Values = Record<string, unknown>;

/** By what an event without notifications is found: its page, its tenant and the people whom it names. */
export interface Whereabouts extends StoredTarget, Pick<Draft, 'tenant'> {
  audience: Pick<Audience, 'accounts' | 'customers'>;
}

const NO_TARGET = { ref_type: null, ref_id: null, ref_key: null };
const NOBODY = { accounts: [], customers: [] };

function orElse<Value>(otherwise: Value, read: () => Value): Value {
  try {
    return read();
  } catch {
    return otherwise;
  }
}

/** The data, in which reading one of the bad fields throws. */
function refusing(data: Values, faults: Map<string, Error>): Values {
  const strict = { ...data };
  for (const [name, error] of faults) {
    Object.defineProperty(strict, name, {
      enumerable: true,
      get(): never {
        throw error;
      },
    });
  }
  return strict;
}

/** Makes the function that says as much of a failed event as its good fields do. */
export function createLocator(entry: Entry, { targetTypes }: Catalog): (sent: Values) => Whereabouts {
  const read = createReader(entry.data);
  return (sent) => {
    const faults = new Map<string, Error>();
    const data = read(sent, (name, error) => faults.set(name, error));
    // Erasures and withdrawals go by the target and the tenant, so neither may be a fallback for a bad field.
    const strict = refusing(data, faults);
    const target = () => callEntry('target', () => entry.target?.(strict));
    const tenant = () => callEntry('tenant', () => entry.tenant?.(strict));
    const recipients = () => callEntry('recipients', () => entry.recipients(data));
    return {
      ...orElse<StoredTarget>(NO_TARGET, () => readTarget(target(), targetTypes)),
      tenant: orElse(null, () => readTenant(tenant())),
      audience: orElse<Whereabouts['audience']>(NOBODY, () => readAudience(recipients(), entry.category, true)),
    };
  };
}
