// Says a rule in the few ways that the productions know: a ban starts with `never`, and has an active verb.

import { pattern } from '../language/lexicon.js'
import { hasName, MANY, NEVER } from './phrases.js'
import { isRequest } from './setting.js'

const PARTICIPLE =
  '(?:hand-)?(?:run|executed|used|called|edited|modified|changed|touched|committed|pushed|deleted|removed|renamed|read|checked in)'
const MUST_NOT = '(?:(?:must|should|may|can) ?(?:not|never)|(?:is|are) (?:not|never) to)'
const CONSENT = '(?:approval|permission|confirmation)'
const EVERY_PR = '(?:all |every |each )?(?:prs?|pull requests?)'
const ALL_WORK = '(?:(?:all|every|each|any|new|your) )*(?:code|changes?|code changes?|contributions?)'
const MUST_PASS = '(?:must|has to|have to|needs? to) (?:pass|be (?:formatted|linted|checked) (?:with|using|by))'
const DONE = '(?:done|complete|finished|ready)'

const REWORDINGS: [RegExp, string][] = [
  [pattern`^❌ ?(?:${NEVER} )?`, 'never '],
  [pattern`^no (.+) (?:committed|checked in)$`, 'never commit $1'],
  [pattern`^no (?:[a-z]+ ){0,2}(?:errors|warnings|failures) namely (N\d+)$`, '$1 passes'],
  // In `no N0, short functions`, the negation ends at the comma.
  [pattern`^no ([^,]+), (?!N\d|etc)(?!.* or ).*`, 'never $1'],
  [pattern`^${NEVER} (commit|push)(?: code| changes)? (?:with|that has) failing tests$`, 'never $1 until tests pass'],
  [
    pattern`^${NEVER} (commit|push) (?:code|changes|anything) that (?:fails?|(?:does|do)(?: not|n't) pass) (.+)$`,
    'never $1 until $2',
  ],
  [pattern`^(?:leave|keep) (.+) out of (N\d+|the commit|version control)$`, 'never include $1 in $2'],
  [pattern`^${NEVER}(?: |$)(?!forget)`, 'never '],
  [pattern`^(?:forbidden|banned|prohibited) (?=N\d)`, 'never '],
  [pattern`^(?:it(?:'s| is) )?(?:forbidden|not allowed) to `, 'never '],
  [
    pattern`^(.+?) (?:is|are) (?:explicitly )?(?:forbidden|banned|prohibited|disallowed|not (?:allowed|permitted)|never allowed)((?: (?:in|unless|without) .+)?)$`,
    'never $1$2',
  ],
  [pattern`^(.+?) (?:is|are) (?:read-only|off[- ]limits)$`, 'never touch $1'],
  [
    pattern`^(?:(.+?) )??(?:(?:is|are) [\w-]+(?: (?:by|from) N\d+)?,? and )?${MUST_NOT} be (${PARTICIPLE}(?: or ${PARTICIPLE})?)((?: .+)?)$`,
    'never $2 $1$3',
  ],
  [pattern`^(N\d+) (?:.* and )?${MUST_NOT} appear (in .+)$`, 'never use $1 marker $2'],
  [pattern`^(.+?) ${MUST_NOT} (?:use|contain|call) (.+)$`, 'never use $2 in $1'],
  [
    pattern`^(?:always |you must )?(?:ask|confirm|check with|(?:get|ask for|wait for|require) (?:\w+ ){0,2}${CONSENT})(?: (?:me|the user|first|for \w+))* before (.+)$`,
    'never $1 unless asked',
  ],
  [pattern`^(.+?) (?:requires?|needs?) ((?:[\w']+ ){0,3}${CONSENT})$`, 'never $1 without $2'],
  [pattern`^(N\d+) (?:requires|needs|depends on) (N\d+)(?: to (?:have |be )?run)? first$`, 'never run $1 without $2'],
  [
    pattern`^(?:an? |the |your )?(?:task|work|change) is (?:only ${DONE}|${DONE} only|not ${DONE}) (?:after|when|once|if|until|unless) `,
    'never finish until ',
  ],
  [pattern`^(?:treat (.+) as read-only|leave (.+) (?:untouched|alone)|hands off (.+))$`, 'never touch $1$2$3'],
  [pattern`^${ALL_WORK} ${MUST_PASS} (${MANY} before .+)$`, 'run $1'],
  [pattern`^${ALL_WORK} ${MUST_PASS} (${MANY})$`, 'run $1 before committing'],
  [pattern`^(?:all|every|each) commits? must pass (.+)$`, 'run $1 before committing'],
  [pattern`^(?:always )?(?:finish|end) (?:\w+ ){0,2}by running (.+)$`, 'run $1 before finishing'],
  [
    pattern`^always (?:verify|validate|check|test) (?:your |all )?(?:changes|work) (?:with|using|by running) (${MANY})$`,
    'run $1 before finishing',
  ],
  [pattern`^(?:always )?use [a-z -]+?,? (?:not|instead of|rather than) ([a-z-]+ [a-z]+)$`, 'never use $1'],
  [pattern`^${EVERY_PR} must pass (.+)$`, 'run $1 before prs'],
  [
    pattern`^${EVERY_PR} must (?:include|have|update|add) (?:an? |the )?changelog\b(?: entry| updates?)?$`,
    'update the changelog before prs',
  ],
]
const ONLY_WHEN = /^(?:only (.+?)|(.+?) only) (?:when|if|after|with|on|upon) (.+)$/

export function reworded(clause: string): string {
  const [, first, second, condition = ''] = ONLY_WHEN.exec(clause) ?? []
  if (condition && !isNegative(clause)) {
    const deed = first ?? second
    if (isRequest(condition)) return `never ${deed} unless asked`
    if (hasName(condition) && / after /.test(clause)) return `never ${deed} until ${condition}`
  }
  const [wording, rewording = ''] = REWORDINGS.find(([each]) => each.test(clause)) ?? []
  return wording ? clause.replace(wording, rewording).trim() : clause
}

export function isNegative(core: string): boolean {
  return /^never(?: |$)/.test(core)
}
