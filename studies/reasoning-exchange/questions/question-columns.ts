import { z } from 'zod';
import { columnName, columnSetting, sharedColumns } from '../../../core/items/columns.js';
import { NOTATIONS } from './notation.js';

const oneOrMore = z.union([columnName, z.array(columnName).min(1)]).optional();

/** What `columns:` may say about a question file. */
export const questionColumns = {
  ...sharedColumns,
  question: columnName.optional(),
  context: columnSetting,
  code: columnSetting,
  options: oneOrMore,
  wrong_options: oneOrMore,
  separator: z.string().min(1).optional(),
  answer: columnSetting,
  answer_as: z.enum(NOTATIONS).optional(),
  severity: columnSetting,
};
export type QuestionColumns = z.infer<z.ZodObject<typeof questionColumns>>;
