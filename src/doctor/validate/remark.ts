import type { Problem } from '../../system/problem.ts';

/** A problem within one file. */
export type Remark = Omit<Problem, 'path'>;
