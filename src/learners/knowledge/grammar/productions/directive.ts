import { toCheckBinding } from '../../../../calls/bindings/expand.js'
import type { Binding } from '../../../../events/bindings.js'
import type { Name } from '../names.js'
import { oneOrMore } from '../phrases.js'
import type { Project } from '../project.js'
import type { Setting } from '../setting.js'

/** A clause with all that it takes from its surroundings. The productions turn one into bindings. */
export interface Directive {
  /** The template of what is to be done. A ban starts with `never`. */
  core: string
  /** The template of the whole clause, with the words that only stress it. */
  text: string
  names: readonly Name[]
  setting: Setting
  /** The template of what `it` or a missing object stands for. */
  topic?: string
  /** What a neighbouring clause says to use. */
  instead?: Name
  /** The commands under discussion, for a rule that names only a flag. */
  discussed: readonly string[]
  /** Its label or its heading is about one of these. */
  subject?: 'commits' | 'pull requests' | 'packages' | 'files'
  /** It opens its sentence, or follows a label. A later clause is more often a remark than a rule. */
  opens: boolean
  /** It is about an occasional task, such as a release. */
  occasional?: boolean
  /** Its label names one part of the code. */
  topical?: boolean
  /** Details follow it, after a colon. */
  introduces?: boolean
  project: () => Project
}

/** Whether a clause may only describe something: `a static site — no N0`, `no N0 script`. */
export function isRemark({ text, opens, instead }: Directive): boolean {
  if (/^no N\d+ (?:script|command|target|task)$/.test(text)) return true
  return !opens && !instead && /^no (?!bare|raw|direct)/.test(text)
}

/** A ban that the user's request lifts, or that holds in some folders only, if the setting says so. */
export function limited(binding: Binding, { asked, within, changes }: Setting): Binding {
  const folders = changes?.length ? changes : within
  if (!asked && !folders) return binding
  const { instead, ...check } = toCheckBinding(binding)
  const condition = asked ? { asked: check.asked ?? true } : instead && { instead }
  return { ...check, ...(folders && { within: oneOrMore(folders) }), ...condition }
}
