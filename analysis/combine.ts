import type { Claim, Section, VerdictOf } from '../core/study/claim.js';
import type { Analysis } from '../core/views/analysis.js';

/** A function claims nothing, and waits until the report is written, which a simulation never is. */
export type Part = Section | Part[] | ((verdictOf: VerdictOf) => Part);

export interface Combined {
  claims: Claim[];
  write(verdictOf: VerdictOf): Analysis;
}

/** Puts claims to the report's judgement, for a later part to word. */
export function claiming(claims: Claim[]): Section {
  return { claims, write: () => ({}) };
}

function claimsIn(part: Part): Claim[] {
  if (Array.isArray(part)) return part.flatMap(claimsIn);
  return 'write' in part ? part.claims : [];
}

function written(part: Part, verdictOf: VerdictOf): Partial<Analysis>[] {
  if (Array.isArray(part)) return part.flatMap((it) => written(it, verdictOf));
  if (typeof part === 'function') return written(part(verdictOf), verdictOf);
  return ['write' in part ? part.write(verdictOf) : part];
}

/** Parts as one, in their order. */
export function combine(parts: Part[]): Combined {
  return {
    claims: claimsIn(parts),
    write(verdictOf) {
      const all = written(parts, verdictOf);
      return {
        findings: all.flatMap(({ findings = [] }) => findings),
        warnings: all.flatMap(({ warnings = [] }) => warnings),
        tables: all.flatMap(({ tables = [] }) => tables),
        figures: all.flatMap(({ figures = [] }) => figures),
      };
    },
  };
}
