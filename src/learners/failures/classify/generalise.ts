// An application refuses one value, but the mistake may lie in its format, or in the route that it is sent to. Pure.

import { wordsOfName } from '../../../calls/family.js'
import type { ParsedCall, Part } from '../../../calls/part.js'
import { stems } from '../fix/similarity.js'
import type { FailureDiagnosis } from './classify.js'

const ABOUT_FORMAT = /format|pattern|\bISO\b|RFC ?3339|uuid|YYYY|\bparse|\bnot a valid (?:date|time)|valid date/i

/** The same failure as one of a class of calls, if it could be. Only the tool's earlier calls can tell whether it is. */
export function asClassOfMistake({ steps }: ParsedCall, failure: FailureDiagnosis): FailureDiagnosis | undefined {
  const { cause, error, blame } = failure
  const routed = steps.filter(({ parts }) => parts.some(({ kind }) => kind === 'route'))
  const [step] = routed.length === 1 ? routed : steps.length === 1 ? steps : []
  if (!step) return undefined
  const ofKind = (kind: Part['kind']): Part[] => step.parts.filter((part) => part.kind === kind)
  const [route] = ofKind('route')
  if (route && cause === 'not-found' && !isAboutRecord(error, route))
    return { cause: 'no-route', error, blame: { part: route, step } }
  if (!['bad-value', 'unknown'].includes(cause) || !ABOUT_FORMAT.test(error)) return undefined
  if (ofKind('argument').some(isImpossibleDate)) return undefined

  const formats = ofKind('format')
  const said = wordsOfName(error)
  const fieldOf = ({ owner = '' }: Part): readonly string[] => wordsOfName(owner.split(/[ .]/).at(-1) ?? '')
  const [part, ...others] = blame
    ? formats.filter(({ owner }) => owner === blame.part.owner)
    : formats.filter(
        (each) => fieldOf(each).some((word) => said.includes(word)) || (/date|time|YYYY/i.test(error) && isDate(each)),
      )
  return part && others.every(({ key }) => key === part.key)
    ? { cause: 'bad-format', error, blame: { part, step } }
    : undefined
}

/** Only a route that is served can answer "Order 7 not found". One that is not served echoes its path, at most. */
function isAboutRecord(error: string, route: Part): boolean {
  const prose = error.split(/\s+/).filter((word) => !word.includes('/'))
  const resources = stems(route.name.replace(/^\S+|\{id\}|\b(?:api|v\d+)\b/g, ''))
  return stems(prose.join(' ')).some((word) => resources.includes(word))
}

/** Like `2031-02-30`, which is at fault although its format is the usual one. */
function isImpossibleDate({ name }: Part): boolean {
  const day = /^\d{4}-\d\d-\d\d/.exec(name)?.[0]
  return day !== undefined && !new Date(day).toJSON()?.startsWith(day)
}

function isDate({ name }: Part): boolean {
  return name.includes('##')
}
