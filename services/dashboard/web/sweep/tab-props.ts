import type { Sweep } from '../data/hooks.js';
import type { Route } from '../data/route.js';

export type TabProps = Sweep & Pick<Route, 'query'>;
