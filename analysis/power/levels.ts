import type { Claim } from '../../core/study/claim.js';
import { familyLevel } from '../../stats/family-level.js';
import type { Levels } from '../../stats/power.js';
import { ALPHA } from '../alpha.js';

/** What one of these claims has to reach in a report that spends `own` on them all. */
export function levelsAmong(family: readonly Claim[], own = ALPHA): Levels {
  return { own, corrected: (familyLevel(family, ALPHA) * own) / ALPHA };
}
