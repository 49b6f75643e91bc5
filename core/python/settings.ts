import { z } from 'zod';

const seconds = (usual: number): z.ZodDefault<z.ZodNumber> =>
  z.number().positive().max(86_400).default(usual);

/** The key `python` of murmur.yaml. */
export const pythonSettingsSchema = z.strictObject({
  /** A cluster's hosts, and the variable that holds their token. */
  urls: z.array(z.url({ protocol: /^https?$/ })).default([]),
  key_env: z.string().default('MURMUR_PYTHON_TOKEN'),
  /** How long they may all be away before a sweep pauses. */
  patience_seconds: seconds(300),

  /** A rehearsal needs two. By default one for each core, up to four. */
  processes: z.int().min(2).max(256).optional(),
  step_seconds: seconds(60),
  recorded_seconds: seconds(600),
  /** How much a process may grow once it has loaded the code. */
  memory_mb: z.int().min(16).default(2048),
});
export type PythonSettings = z.infer<typeof pythonSettingsSchema>;
