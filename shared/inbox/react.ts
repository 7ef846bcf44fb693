// `belfry/inbox/react`: the elements' types for React's JSX. It has no code.
import type { DetailedHTMLProps, HTMLAttributes } from 'react';
import type { BellProperties, CommonProperties, PanelProperties } from './elements/element.js';
import type { BelfryBell, BelfryCenter, BelfryList, BelfryPreferences, OpenEvent, QueryEvent } from './index.js';

interface Listeners {
  'onbelfry-open'?: (event: OpenEvent) => void;
  'onbelfry-query'?: (event: QueryEvent) => void;
}

type Tag<Instance, Properties> = DetailedHTMLProps<HTMLAttributes<Instance>, Instance> & Properties;

declare module 'react' {
  namespace JSX {
    interface IntrinsicElements {
      'belfry-bell': Tag<BelfryBell, BellProperties & Listeners>;
      'belfry-center': Tag<BelfryCenter, PanelProperties & Listeners>;
      'belfry-list': Tag<BelfryList, PanelProperties & Listeners>;
      'belfry-preferences': Tag<BelfryPreferences, CommonProperties>;
    }
  }
}
