// `belfry/inbox/vue`: the elements' types for Vue's templates. It has no code.
import type { HTMLAttributes, PublicProps } from 'vue';
import type { BellProperties, CommonProperties, PanelProperties } from './elements/element.js';
import type { BelfryBell, BelfryCenter, BelfryList, BelfryPreferences, OpenEvent, QueryEvent } from './index.js';

interface Listeners {
  onBelfryOpen?: (event: OpenEvent) => void;
  onBelfryQuery?: (event: QueryEvent) => void;
}

/** Vue checks a tag's attributes against the `$props` of its instance. */
type Tag<Instance, Properties> = new () => Instance & { $props: HTMLAttributes & PublicProps & Properties };

declare module 'vue' {
  interface GlobalComponents {
    'belfry-bell': Tag<BelfryBell, BellProperties & Listeners>;
    'belfry-center': Tag<BelfryCenter, PanelProperties & Listeners>;
    'belfry-list': Tag<BelfryList, PanelProperties & Listeners>;
    'belfry-preferences': Tag<BelfryPreferences, CommonProperties>;
  }
}
