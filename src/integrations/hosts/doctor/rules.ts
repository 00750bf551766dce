import { checkRulesFile } from '../../../learners/enforcement/file/check.js'
import { formatProblem } from '../../../learners/enforcement/file/format.js'
import { findRulesFile } from '../../../learners/enforcement/file/read.js'
import type { Places } from '../host.js'
import { type Check, okCheck, problemCheck } from './check.js'

/** The project's rules file, if it has one. */
export async function checkRules({ project }: Places): Promise<Check[]> {
  const file = findRulesFile(project)
  if (!file) return []
  const { rules, problems } = await checkRulesFile(file, project)
  if (!problems[0]) return [okCheck('rules', `${file} has ${rules === 1 ? '1 rule' : `${rules} rules`}.`)]
  return [problemCheck('rules', formatProblem(file, problems[0]), 'Run `hardwon rules check`, and mend what it lists.')]
}
