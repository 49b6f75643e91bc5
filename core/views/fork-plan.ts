import { z } from 'zod';
import { limitsSchema } from '../sweep/file.js';
import { planSchema } from './plan.js';

export const forkPlanSchema = planSchema
  .pick({
    name: true,
    episodes: true,
    calls: true,
    tokens: true,
    cost: true,
    models: true,
    warnings: true,
  })
  .extend({
    parent: z.string().describe('The sweep that is forked.'),
    exists: z.boolean().describe('This fork was made before, and would be resumed.'),
    parents: z.number(),
    branches: z.number(),
    bytes: z.number().describe('About what it will take on the disk once it is complete.'),
    limits: limitsSchema.describe("Those that were given, and else the parent sweep's."),
    treatments: z.array(z.string()).describe('What is done in the treated arm, in words.'),
  });
export type ForkPlan = z.infer<typeof forkPlanSchema>;
