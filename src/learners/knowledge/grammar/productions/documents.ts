// Files that are owed at a moment: those to read first, and those that must change along with others.

import { type Binding, FINISH } from '../../../../events/bindings.js'
import { pattern } from '../../language/lexicon.js'
import { filesIn, SOURCE } from '../files.js'
import { HEDGE, oneOrMore, readList, whole } from '../phrases.js'
import type { Moment } from '../setting.js'
import type { Directive } from './directive.js'
import { groupMoments, trigger } from './moments.js'

const READ = whole(
  pattern`(?:read|consult|review|load)(?: and follow| first)? (.+?)(?: first| in full| carefully)?(?: (?:for|and|to) (?!N\d).*)?`,
)
/** A host loads these itself. */
const LOADED = /^(?:\.\/)?(?:AGENTS|CLAUDE|GEMINI)\.md$/
const UPDATE = whole(
  pattern`(?:update|bump [\w ]{1,20} in|(?:add|register|export|document|list|record|wire|reflect) [\w ]{0,40}?(?:to|in|into|from)|add) (?:(?:both|all \w+)(?: of)? )?(.+?)(?: (?:too|as well|accordingly|to match|in the same \w+|under .+))?`,
)

/** `Read N0 before changing N1`. Returns nothing if the clause is not about reading. */
export function readFirst(deed: string, { names, setting }: Directive): Binding[] | undefined {
  const list = READ.exec(deed)?.[1]
  if (!list) return undefined
  const isPointer = / for /.test(deed) && !setting.before && !setting.changes
  const files = isPointer || / or /.test(list) ? [] : readList(list, (member) => filesIn(member, names))
  const read = files.filter((file) => /\.\w+$/.test(file) && !file.includes('*') && !LOADED.test(file))
  const scope = setting.changes?.length ? setting.changes : setting.within
  const moments = (setting.before ?? setting.during ?? []).filter((moment) => moment !== FINISH)
  const isChange = (moment: Moment): boolean => typeof moment !== 'string' && moment.change === '*'
  const when = scope && moments.every(isChange) ? [{ change: oneOrMore(scope) }] : scope ? [] : moments
  if (read.length === 0 || when.length === 0 || (setting.area && !scope) || (setting.changes && !setting.working))
    return []
  return [{ type: 'check', when: oneOrMore(when), done: oneOrMore(read.map((file) => ({ read: file }))) }]
}

/** `When you change N0, update N1`. */
export function readCompanions(deed: string, moments: Moment[], { names, setting }: Directive): Binding[] {
  const list = UPDATE.exec(deed)?.[1] ?? ''
  if (HEDGE.test(deed) || / or /.test(list) || setting.area) return []
  // A lock file is changed by a command, which shows no edit.
  const files = readList(list, (member) => filesIn(member, names)).filter((file) => !/lock/.test(file))
  const { after = { change: SOURCE } } = trigger(setting)
  // Of all files, only the changelog goes with any change at all.
  const companions = trigger(setting).after ? files : files.filter((file) => /changelog/i.test(file))
  if (companions.length === 0) return []
  const done = oneOrMore(companions.map((change) => ({ change })))
  return groupMoments(moments, false).map((when) => ({ type: 'check', when, after, done }))
}
