import type { Claim, Draft, Section, VerdictOf } from '../core/study/claim.js';
import type { Analysis } from '../core/views/analysis.js';

/** Sections as one, in their order. */
export function combine(sections: Section[]): {
  claims: Claim[];
  write(verdictOf: VerdictOf): Analysis;
} {
  return {
    claims: sections.flatMap((section) => ('write' in section ? section.claims : [])),
    write(verdictOf): Analysis {
      const parts = sections.map((part) => ('write' in part ? part.write(verdictOf) : part));
      return {
        findings: parts.flatMap(({ findings = [] }) => findings),
        warnings: parts.flatMap(({ warnings = [] }) => warnings),
        tables: parts.flatMap(({ tables = [] }) => tables),
        figures: parts.flatMap(({ figures = [] }) => figures),
      };
    },
  };
}

/** A section that is made only when the report is written, which a simulation never asks for. */
export function deferred(sectionOf: (verdictOf: VerdictOf) => Section, claims: Claim[] = []): Draft {
  return { claims, write: (verdictOf) => combine([sectionOf(verdictOf)]).write(verdictOf) };
}
